from butfor.pipelines.attribute.pipeline import create_pipeline

__all__ = ["create_pipeline"]
