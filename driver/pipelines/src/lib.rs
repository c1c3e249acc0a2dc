//! The stock pipelines.
