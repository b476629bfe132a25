from butfor.pipelines.heatwave.pipeline import create_pipeline

__all__ = ["create_pipeline"]
