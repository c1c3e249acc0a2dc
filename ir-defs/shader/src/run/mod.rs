//! Runs a shader of any IR in the interpreter: one workgroup, quad or patch, or a few vertices.

mod case;
mod host;
mod input;
mod inputs;
mod interface;
mod noise;
mod simulation;
pub mod storage;
mod world;

pub use case::Case;
pub use host::Host;
pub use input::Input;
pub use inputs::{BufferShape, Inputs};
pub use interface::{Bound, Carrier, Interface, Manner, Pin, Wire};
pub use world::World;

use crate::internal::*;
use simulation::Simulation;
use std::collections::BTreeMap;

/// The most invocations in one run.
pub const INVOCATION_LIMIT: u64 = 4096;

/// How many invocations in a row make a subgroup.
pub const SUBGROUP_SIZE: u32 = 4;

/// Thirty-two bits of a buffer, or `None` where a program has left them undefined.
pub type Word = Option<u32>;

/// A storage image's word, and then the coordinate and sample of one of its texels.
pub type Texel = Vec<u32>;

/// A buffer, with its index in an array of descriptors.
pub type BufferId = (BufferKind, u32);

/// The buffer that stands for all the memory that addresses reach.
pub const DEVICE_MEMORY: BufferId = (BufferKind::Storage(Binding::DEVICE_MEMORY), 0);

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
    /// A barrier.
    Barrier(Barrier),
    /// A barrier of the subgroup.
    SubgroupBarrier(SubgroupBarrier),
    /// An atomic on a texel.
    TexelAtomic,
    /// An atomic that orders nothing, and is atomic only among some of those who can reach its memory.
    NarrowAtomic(MemoryScope),
    /// Something that the driver is asked to do. If it has operands, they follow as outputs.
    Call(Name),
}

/// All that a run leaves behind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// The words of each storage buffer.
    pub buffers: BTreeMap<BufferId, Vec<Word>>,
    /// The bytes of each word that is only partly defined, by its buffer and its position.
    pub fragments: BTreeMap<(BufferId, usize), [Option<u8>; 4]>,
    /// The texels that were written.
    pub texels: BTreeMap<Texel, (Scalar, Datum)>,
    /// What each invocation handed on, in order.
    pub invocations: Vec<Vec<Event>>,
}

impl Outcome {
    /// The number at a byte of a buffer, if all of it is defined.
    pub fn number(&self, id: BufferId, (scalar, byte): (Scalar, u32)) -> Option<Literal> {
        let (words, at) = (self.buffers.get(&id)?, byte as usize / 4);
        if scalar.bits() >= 32 {
            return Literal::read(scalar, words.get(at..)?);
        }
        let whole = words.get(at)?.map(|word| word.to_le_bytes().map(Some));
        let bytes = whole.or_else(|| self.fragments.get(&(id, at)).copied())?;
        let own = bytes.get(byte as usize % 4..)?.get(..scalar.bytes() as usize)?;
        let bits =
            own.iter().rev().try_fold(0, |bits, &byte| Some(bits << 8 | u64::from(byte?)))?;
        Some(Literal::from_cell(scalar, bits))
    }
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

/// How many invocations a run has.
pub fn invocation_count(header: &Header) -> Result<usize, Trap> {
    let count = match header.stage {
        Stage::Compute | Stage::Task | Stage::Mesh => {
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
        _ => 4,
    };
    if count > INVOCATION_LIMIT {
        Err(Trap::Limit(format!("{INVOCATION_LIMIT} invocations")))
    } else {
        Ok(count as usize)
    }
}

fn simulation(host: &mut Host) -> &mut Simulation {
    (&mut *host.world as &mut dyn std::any::Any).downcast_mut().expect("this module made the host")
}

/// Runs a shader. Its invocations take turns, each running until it waits for the others.
pub fn run(program: &dyn Program, inputs: &Inputs) -> Result<Outcome, Fault> {
    run_meddled(program, inputs, None)
}

/// Changes a value that an instruction of a program has made.
pub type Meddle<'a> = &'a dyn Fn(&dyn Program, Inst, &mut Datum);

/// Like [`run`], and lets `meddle` change values as they are made.
pub fn run_meddled(
    program: &dyn Program,
    inputs: &Inputs,
    meddle: Option<Meddle>,
) -> Result<Outcome, Fault> {
    let unplaced = |trap| Fault { trap, span: Span::NONE };
    let specialized = inputs.specialize(program).map_err(unplaced)?;
    let program = specialized.as_deref().unwrap_or(program);
    let header = program.shader_header();
    let count = invocation_count(header).map_err(unplaced)?;
    let count =
        inputs.given.get(&Input::Invocations).map_or(count, |&most| count.min(most as usize));
    let world = Simulation::new(header.clone(), inputs.clone(), count);
    let (mut host, mut memory, mut steps) =
        (Host::new(header, world), Memory::default(), inputs.steps);
    // The outcome has it whether or not the run gets to an address.
    if inputs.buffers.contains_key(&DEVICE_MEMORY) {
        host.world().buffer(&mut memory, DEVICE_MEMORY, 0, true).map_err(unplaced)?;
    }
    let (mut ready, mut waiting, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
    for invocation in 0..count {
        simulation(&mut host).current = invocation;
        let mut thread = Thread::start(program, &mut memory, &mut host).map_err(unplaced)?;
        thread.meddler = meddle.map(|meddle| {
            Box::new(move |inst, datum: &mut Datum| meddle(program, inst, datum)) as _
        });
        ready.push((invocation, thread));
        outputs.push(std::mem::take(&mut host.outputs));
    }
    while !ready.is_empty() {
        for (invocation, mut thread) in ready {
            (simulation(&mut host).current, memory.thread) = (invocation, invocation as u16);
            std::mem::swap(&mut host.outputs, &mut outputs[invocation]);
            match thread.run(&mut memory, &mut host, &mut steps) {
                Ok(Progress::Paused(_)) => waiting.push((invocation, thread)),
                Ok(Progress::Finished(_)) => {}
                Err(trap) => return Err(Fault { trap, span: thread.span() }),
            }
            std::mem::swap(&mut host.outputs, &mut outputs[invocation]);
        }
        ready = next_to_run(&mut waiting, simulation(&mut host))?;
        if ready.len() == count && header.stage != Stage::Fragment {
            memory.synchronise();
        }
    }
    for (invocation, own) in
        outputs.into_iter().enumerate().filter(|_| header.stage != Stage::Geometry)
    {
        (simulation(&mut host).current, memory.thread, host.outputs) =
            (invocation, invocation as u16, own);
        host.hand_outputs_on(&mut memory).map_err(unplaced)?;
    }
    Ok(simulation(&mut host).outcome(&mut memory))
}

/// Takes the threads that are furthest behind among those that wait to exchange values. If there are
/// none, all must be at one barrier.
fn next_to_run<'a>(
    waiting: &mut Vec<(usize, Thread<'a>)>,
    world: &mut Simulation,
) -> Result<Vec<(usize, Thread<'a>)>, Fault> {
    waiting.sort_by_key(|&(invocation, _)| invocation);
    let exchanging =
        waiting.iter().filter(|&&(invocation, _)| world.invocations[invocation].posted.is_some());
    let behind = exchanging.map(|(_, thread)| thread).min_by(|one, other| one.compare(other));
    let Some(first) = behind.or(waiting.first().map(|(_, thread)| thread)) else {
        return Ok(Vec::new());
    };
    let is_beside: Vec<_> =
        waiting.iter().map(|(_, thread)| thread.compare(first).is_eq()).collect();
    if behind.is_none()
        && is_beside.iter().filter(|&&is_there| is_there).count() < world.invocations.len()
    {
        let trap = Trap::undefined("not all invocations reach this barrier together");
        return Err(Fault { trap, span: first.span() });
    }
    let mut is_beside = is_beside.into_iter();
    let group: Vec<_> = waiting.extract_if(.., |_| is_beside.next() == Some(true)).collect();
    world.meet(group.iter().map(|&(invocation, _)| invocation));
    Ok(group)
}
