//! Passes that change what a shader does, and so run only for a caller who asks.

use crate::Extras;
use nanopass::generic_pass;
use nanoshade_elaborate::{ClampNans, CombineSamplers, InvertY};
use nanoshade_ir::irs::{FlatInterface, FlatWithCalls, Source};

impl Extras {
    /// Adds the pass that negates the `y` of each position.
    #[must_use]
    pub fn inverting_y(self) -> Self {
        self.with(generic_pass!(InvertY: FlatWithCalls => FlatWithCalls))
            .with(generic_pass!(InvertY: FlatInterface => FlatInterface))
    }

    /// Adds the pass that makes `min`, `max` and `clamp` prefer a number to a NaN.
    #[must_use]
    pub fn clamping_nans(self) -> Self {
        self.with(generic_pass!(ClampNans: Source => Source))
    }

    /// Adds the pass that makes each texture a combined image and sampler, and removes the samplers.
    #[must_use]
    pub fn combining_samplers(self) -> Self {
        self.with(generic_pass!(CombineSamplers: Source => Source).partial())
    }
}
