//! Runs a shader of any IR in the interpreter: one workgroup, quad or patch, or a few vertices.

mod case;
mod host;
mod inputs;
mod noise;
pub mod storage;

pub use case::Case;
pub use host::Host;
pub use inputs::{BufferShape, Inputs};

use crate::internal::*;
use std::collections::BTreeMap;

/// The most invocations in one run.
pub const INVOCATION_LIMIT: u64 = 4096;

/// How many invocations in a row make a subgroup.
pub const SUBGROUP_SIZE: u32 = 4;

/// Thirty-two bits of a buffer, or `None` where a program has left them undefined.
pub type Word = Option<u32>;

/// One component that passes between stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Wire {
    /// One at a location.
    Location {
        /// The location.
        location: u32,
        /// From 0 to 3.
        component: u32,
        /// 1 for the second source of a blend, and otherwise 0.
        index: u32,
    },
    /// A built-in, and the index of one of its components.
    BuiltIn(BuiltIn, u32),
    /// A clip or cull distance, by its index.
    Distance(DistanceKind, u32),
}

/// Ties one component of a variable to a wire.
pub(crate) struct Pin {
    pub byte: u32,
    pub vertex: u32,
    pub wire: Wire,
    /// What the variable holds, and what the wire carries.
    pub held: Scalar,
    pub carried: Scalar,
}

/// A storage image's word, and then the coordinate and sample of one of its texels.
pub type Texel = Vec<u32>;

/// A buffer, with its index in an array of descriptors.
pub type BufferId = (BufferKind, u32);

/// The value on each wire of each vertex. A wire that is missing is undefined.
pub type Wires = BTreeMap<(u32, Wire), Literal>;

/// Something that an invocation hands on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// Its outputs, at its end or when it emits a vertex.
    Outputs(Wires),
    /// The end of a strip.
    EndPrimitive,
    /// The next event is on this stream, and not on the first.
    Stream(u32),
    /// A discard.
    Discard,
}

/// All that a run leaves behind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// The words of each storage buffer.
    pub buffers: BTreeMap<BufferId, Vec<Word>>,
    /// The texels that were written.
    pub texels: BTreeMap<Texel, (Scalar, Datum)>,
    /// What each invocation handed on, in order.
    pub invocations: Vec<Vec<Event>>,
}

/// Why a run has no outcome, and where it stopped.
#[derive(Clone, Debug, derive_more::Display, derive_more::Error, PartialEq, Eq)]
#[display("{trap}")]
pub struct Fault {
    /// Why.
    pub trap: Trap,
    /// Where.
    pub span: Span,
}

fn invocation_count(header: &Header) -> Result<usize, Trap> {
    let count = match header.stage {
        Stage::Compute => {
            header.local_size().iter().fold(1u64, |count, &size| count.saturating_mul(size.into()))
        }
        Stage::TessControl | Stage::Geometry => {
            let counts = header.modes.iter().filter_map(|mode| match (header.stage, mode) {
                (Stage::TessControl, Mode::OutputVertices(count))
                | (_, Mode::Invocations(count)) => Some(*count),
                _ => None,
            });
            counts.max().unwrap_or(1).into()
        }
        Stage::Vertex | Stage::TessEvaluation | Stage::Fragment => 4,
    };
    if count > INVOCATION_LIMIT {
        Err(Trap::Limit(format!("{INVOCATION_LIMIT} invocations")))
    } else {
        Ok(count as usize)
    }
}

/// Runs a shader. Its invocations take turns, each running until it waits for the others.
pub fn run(program: &dyn Program, inputs: &Inputs) -> Result<Outcome, Fault> {
    let header = program.shader_header().clone();
    let unplaced = |trap| Fault { trap, span: Span::NONE };
    let count = invocation_count(&header).map_err(unplaced)?;
    let (mut host, mut memory, mut steps) =
        (Host::new(header, inputs.clone(), count), Memory::default(), inputs.steps);
    let mut threads = Vec::new();
    for invocation in 0..count {
        host.switch_to(invocation);
        threads
            .push((invocation, Thread::start(program, &mut memory, &mut host).map_err(unplaced)?));
    }
    let mut waiting = Vec::new();
    while !threads.is_empty() {
        for (invocation, mut thread) in threads {
            host.switch_to(invocation);
            memory.thread = invocation as u16;
            match thread.run(&mut memory, &mut host, &mut steps) {
                Ok(Progress::Paused(_)) => waiting.push((invocation, thread)),
                Ok(Progress::Finished(_)) => {}
                Err(trap) => return Err(Fault { trap, span: thread.span() }),
            }
        }
        let together = waiting.len() == count
            && waiting.windows(2).all(|pair| pair[0].1.is_beside(&pair[1].1));
        // An exchange, as for a derivative, is undefined unless all are there. It goes on regardless,
        // while those at a barrier wait.
        (threads, waiting) =
            waiting.into_iter().partition(|&(invocation, _)| host.has_posted(invocation));
        host.meet(together);
        if let Some((_, thread)) = waiting.first().filter(|_| threads.is_empty()) {
            if !together {
                let trap = Trap::undefined("not all invocations reach this barrier together");
                return Err(Fault { trap, span: thread.span() });
            }
            waiting.sort_by_key(|&(invocation, _)| invocation);
            threads = std::mem::take(&mut waiting);
        }
        if together && program.stage() != Stage::Fragment {
            memory.synchronise();
        }
    }
    host.into_outcome(&mut memory).map_err(unplaced)
}
