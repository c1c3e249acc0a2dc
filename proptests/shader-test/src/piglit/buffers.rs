//! Storage buffers and atomic counters, by OpenGL's binding points.

use super::Test;
use crate::executor::{mismatch, zeros};
use crate::words::Words;
use crate::{Outcome, fail};
use nanoshade_reflect::{Block, COUNTER_BLOCK, Resource};
use nanoshade_vulkan::{Buffer, Format, Numbers, Session};
use std::collections::HashMap;

/// A kind of binding point.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Point {
    Storage,
    Counters,
}

#[derive(Default)]
pub struct Buffers(HashMap<(Point, u32), Buffer>);

const COUNTER: Format = Format::new(1, 32, Numbers::Uint);

const TYPES: [(&str, Format); 4] = [
    ("uint", COUNTER),
    ("int", Format::new(1, 32, Numbers::Sint)),
    ("float", Format::new(1, 32, Numbers::Float)),
    ("double", Format::new(1, 64, Numbers::Float)),
];

impl Buffers {
    /// The buffer for one element of a resource. Where the file binds none, it gets one of zeros.
    pub fn bound(
        &mut self,
        session: &mut Session,
        resource: &Resource,
        block: &Block,
        element: u32,
    ) -> Outcome<Buffer> {
        let point =
            if block.name.starts_with(COUNTER_BLOCK) { Point::Counters } else { Point::Storage };
        let unit = resource.unit.map_or(0, |first| first.saturating_add(element));
        match self.0.get(&(point, unit)) {
            Some(&buffer) => Ok(buffer),
            None => Ok(session.buffer(&zeros(block.size.max(16) as usize)?)?),
        }
    }
}

/// A number as a buffer would hold it. An integer wraps, as in C.
fn encode(words: &mut Words, format: Format) -> Outcome<Vec<u8>> {
    if format.is_integer() {
        Ok((words.integer::<i64>()? as u32).to_ne_bytes().into())
    } else {
        Ok(format.encode([words.float()?; 4]))
    }
}

impl Test<'_> {
    pub fn create_buffer(&mut self, point: Point, unit: u32, bytes: usize) -> Outcome {
        let buffer = self.executor.session.buffer(&zeros(bytes)?)?;
        self.buffers.0.insert((point, unit), buffer);
        Ok(())
    }

    fn part(
        &mut self,
        point: Point,
        unit: u32,
        offset: usize,
        format: Format,
    ) -> Outcome<&mut [u8]> {
        let &buffer = self
            .buffers
            .0
            .get(&(point, unit))
            .ok_or_else(|| format!("there is no buffer {unit}"))?;
        let rest = self.executor.session.bytes(buffer)?.get_mut(offset..);
        Ok(rest
            .and_then(|rest| rest.get_mut(..format.size()))
            .ok_or("the offset is past the end of the buffer")?)
    }

    pub fn ssbo(&mut self, words: &mut Words) -> Outcome {
        let unit = words.integer()?;
        if !words.eat("subdata") {
            return self.create_buffer(Point::Storage, unit, words.integer()?);
        }
        let (format, offset) = (words.one_of(&TYPES)?, words.integer()?);
        self.part(Point::Storage, unit, offset, format)?.copy_from_slice(&encode(words, format)?);
        Ok(())
    }

    pub fn atomic_counter(&mut self, words: &mut Words) -> Outcome {
        let is_new = words.eat("buffer");
        let [unit, count] = words.integers()?;
        if is_new {
            return self.create_buffer(Point::Counters, unit, count as usize * 4);
        }
        self.part(Point::Counters, unit, count as usize * 4, COUNTER)?
            .copy_from_slice(&encode(words, COUNTER)?);
        Ok(())
    }

    pub fn probe_ssbo(&mut self, words: &mut Words) -> Outcome {
        let (format, [unit, offset]) = (words.one_of(&TYPES)?, words.integers()?);
        compare(words, self.part(Point::Storage, unit, offset as usize, format)?, format)
    }

    pub fn probe_atomic_counter(&mut self, words: &mut Words) -> Outcome {
        let [unit, offset] = if words.eat("buffer") {
            words.integers()?
        } else {
            [0, words.integer::<u32>()?.saturating_mul(4)]
        };
        compare(words, self.part(Point::Counters, unit, offset as usize, COUNTER)?, COUNTER)
    }
}

/// In piglit the file's value is on the left of the operator, though it is written on the right.
fn compare(words: &mut Words, bytes: &[u8], format: Format) -> Outcome {
    let (holds, expected) = (words.comparison()?, format.decode(&encode(words, format)?)[0]);
    let actual = format.decode(bytes)[0];
    if holds(expected, actual) { Ok(()) } else { fail(mismatch(&[expected], &[actual])) }
}
