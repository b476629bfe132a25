"""The columns that several stored tables have in common."""

SKILL = "learner auc auc_pr log_loss brier_score brier_skill calibration_error log_loss_skill_lower"
CALIBRATION = "learner rows events event_rate mean_probability calibration_error"
RATIOS = "risk_ratio risk_ratio_lower risk_ratio_upper"
EFFECTS = f"observed_risk counterfactual_risk {RATIOS} ate ate_lower ate_upper"
LEVELS = f"question name world level definition rows events effective_events {RATIOS} attributable"
SIMULATED = "family world estimator log_error paper_error ate_error"
