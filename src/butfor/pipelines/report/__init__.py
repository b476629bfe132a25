from butfor.pipelines.report.pipeline import create_pipeline

__all__ = ["create_pipeline"]
