//! The lowerings.
