//! The passes that remove the source languages' sugar.

mod expand_buffer_copies;
mod expand_coercions;
mod expand_constructors;
mod expand_equality;
mod expand_loops;
mod expand_output_arguments;
mod expand_per_column;
mod expand_short_circuits;
mod expand_subscripts;
mod expand_swizzled_places;
mod expand_updates;

pub use expand_buffer_copies::ExpandBufferCopies;
pub use expand_coercions::ExpandCoercions;
pub use expand_constructors::ExpandConstructors;
pub use expand_equality::ExpandEquality;
pub use expand_loops::ExpandLoops;
pub use expand_output_arguments::ExpandOutputArguments;
pub use expand_per_column::ExpandPerColumn;
pub use expand_short_circuits::ExpandShortCircuits;
pub use expand_subscripts::ExpandSubscripts;
pub use expand_swizzled_places::ExpandSwizzledPlaces;
pub use expand_updates::ExpandUpdates;
