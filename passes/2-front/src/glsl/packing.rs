//! The locations of the inputs and outputs that name none.
//!
//! Each takes locations of its own. OpenGL counts components, though, so where a linked stage would
//! need more locations than devices have, its narrow outputs share them.

use crate::internal::*;

/// How many locations desktop devices have between two stages.
const DEVICE_LOCATIONS: u32 = 32;

/// Some locations in a row, whose last components are free.
pub struct Room {
    first: u32,
    count: u32,
    used: u32,
    /// What all that share a location must have in common.
    scalar: Scalar,
    words: [bool; 4],
}

impl Checker<'_> {
    /// Gives a variable that takes `count` locations a location, and perhaps a component.
    pub(super) fn assign_location(
        &mut self,
        declared: &mut Field,
        count: u32,
        direction: Direction,
    ) -> Checked {
        let (span, qualifiers) = (declared.name.span, &mut declared.qualifiers);
        let is_linked = direction == Direction::Out && self.link.next.is_some();
        let words = [Word::Flat, Word::NoPerspective, Word::Centroid, Word::Sample]
            .map(|word| qualifiers.has(word));
        let narrow = self.types.innermost(declared.ty).number().filter(|number| {
            is_linked
                && self.known.crowded.contains(&self.stage)
                && number.shape.count() < 4
                && number.scalar != F64
        });
        let narrow = narrow.map(|number| (number.scalar, u32::from(number.shape.count())));
        qualifiers.set(Tag::Assigned, 0, span, None);
        // `spirv-val` allows a component on one level of arrays, and the vertices of a primitive are one.
        let is_per_vertex = !qualifiers.has(Word::Patch) && self.link.next != Some(Stage::Fragment);
        let can_move = self
            .types
            .array(declared.ty)
            .is_none_or(|(element, _)| !is_per_vertex && self.types.array(element).is_none());
        if let Some((scalar, lanes)) = narrow.filter(|_| can_move) {
            let fits = |room: &&mut Room| {
                (room.scalar, room.words) == (scalar, words)
                    && room.count >= count
                    && room.used + lanes <= 4
            };
            if let Some(room) = self.glsl.rooms.iter_mut().find(fits) {
                qualifiers.set(Tag::Location, room.first, span, None);
                qualifiers.set(Tag::Component, room.used, span, None);
                room.used += lanes;
                return Ok(());
            }
        }
        let first = self.free_locations(direction, count, span)?;
        qualifiers.set(Tag::Location, first, span, None);
        self.glsl.rooms.extend(narrow.map(|(scalar, used)| Room {
            first,
            count,
            used,
            scalar,
            words,
        }));
        self.known.is_new |=
            is_linked && first + count > DEVICE_LOCATIONS && self.known.crowded.insert(self.stage);
        Ok(())
    }
}
