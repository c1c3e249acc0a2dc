//! What several lowerings share.

pub mod arrays;
pub mod guards;
pub mod layouts;
mod scopes;
