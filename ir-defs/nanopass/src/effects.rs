//! What an instruction does besides making its result.

use crate::Place;

/// The memory that an instruction may touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// None.
    Nothing,
    /// One place.
    Place(Place),
    /// Any, or the world outside.
    Anything,
}

/// What an instruction does besides making its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects {
    /// What it may read.
    pub reads: Access,
    /// What it may write.
    pub writes: Access,
    /// It may jump, stop the thread or run for ever.
    pub steers: bool,
    /// It works with other threads, so it must stay in its control flow.
    pub pinned: bool,
}

impl Effects {
    /// The result depends on the operands alone.
    pub const PURE: Self =
        Self { reads: Access::Nothing, writes: Access::Nothing, steers: false, pinned: false };
    /// It only affects what runs next.
    pub const STEERS: Self = Self { steers: true, ..Self::PURE };
    /// It may do anything.
    pub const ANY: Self =
        Self { reads: Access::Anything, writes: Access::Anything, steers: true, pinned: true };

    /// It only reads `place`.
    pub fn reads(place: Place) -> Self {
        Self { reads: Access::Place(place), ..Self::PURE }
    }

    /// It only writes `place`.
    pub fn writes(place: Place) -> Self {
        Self { writes: Access::Place(place), ..Self::PURE }
    }

    /// It reads and writes `place`.
    pub fn updates(place: Place) -> Self {
        Self { reads: Access::Place(place), ..Self::writes(place) }
    }

    /// All that either may do. Two different places become [`Access::Anything`].
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        let either = |first, second| match (first, second) {
            (Access::Nothing, only) | (only, Access::Nothing) => only,
            _ if first == second => first,
            _ => Access::Anything,
        };
        Self {
            reads: either(self.reads, other.reads),
            writes: either(self.writes, other.writes),
            steers: self.steers || other.steers,
            pinned: self.pinned || other.pinned,
        }
    }

    /// Whether the instruction matters when nothing uses its result.
    pub fn is_observable(self) -> bool {
        self.steers || self.writes != Access::Nothing
    }
}
