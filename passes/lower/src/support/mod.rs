//! What several lowerings share.

pub mod arrays;
pub mod guards;
mod scopes;
