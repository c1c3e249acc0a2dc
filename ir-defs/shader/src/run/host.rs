//! What forms reach through [`Machine::host`].

use super::*;
use std::any::Any;
use std::rc::Rc;

/// What forms reach through [`Machine::host`]: the outputs of the invocation, and the world outside it.
pub struct Host {
    pub(super) world: Box<dyn World>,
    pub(super) outputs: Outputs,
    demotes: bool,
    work: u64,
    analyses: Vec<Rc<dyn Any>>,
}

/// Sets an output from the variable that stands in for it.
type Conversion = Box<dyn Fn(&mut Memory) -> Result<(), Trap>>;

#[derive(Default)]
pub(super) struct Outputs {
    conversions: Vec<Conversion>,
    variables: Vec<(Address, Vec<Pin>)>,
}

impl Host {
    /// For a shader with this header.
    pub fn new(header: &Header, world: impl World) -> Self {
        Self {
            world: Box::new(world),
            outputs: Outputs::default(),
            demotes: header.demotes,
            work: 0,
            analyses: Vec::new(),
        }
    }

    /// Counts work that one step does and that grows with a type, in operations on one number. A run may do only
    /// so much of it, since the limit on steps does not see it.
    pub(crate) fn spend(&mut self, work: u64) -> Result<(), Trap> {
        const MOST: u64 = 1 << 24;
        self.work = self.work.saturating_add(work);
        if self.work > MOST {
            Err(Trap::Limit(format!("{MOST} operations on payloads and matrices")))
        } else {
            Ok(())
        }
    }

    /// Counts the work of giving wires to so many components.
    pub(crate) fn spend_on_wires(&mut self, count: u64) -> Result<(), Trap> {
        self.spend(count.saturating_mul(32))
    }

    /// A fact about the whole program, which `find` works out only once in a run.
    pub fn analysis<T: Any>(&mut self, find: impl FnOnce() -> T) -> Rc<T> {
        self.analyses.iter().find_map(|known| known.clone().downcast().ok()).unwrap_or_else(|| {
            let found = Rc::new(find());
            self.analyses.push(found.clone());
            found
        })
    }

    /// The world outside the invocation.
    pub fn world(&mut self) -> &mut dyn World {
        &mut *self.world
    }

    /// Fills an input from its wires, or notes an output's for later.
    pub(crate) fn connect(
        &mut self,
        memory: &mut Memory,
        direction: Direction,
        start: &Address,
        pins: Vec<Pin>,
    ) {
        self.world.connect(direction, &pins);
        if direction == Direction::Out {
            return self.outputs.variables.push((start.clone(), pins));
        }
        for Pin { byte, vertex, held, carrier } in pins {
            let cell = Cells.converted(carrier.scalar, held, self.world.input(vertex, carrier));
            memory.poke(start, storage::bytes_at((held, byte)), cell);
        }
    }

    /// Has `convert` run each time that this invocation hands its outputs on.
    pub(crate) fn before_outputs(&mut self, convert: Conversion) {
        self.outputs.conversions.push(convert);
    }

    /// Gives the world the invocation's outputs.
    pub fn hand_outputs_on(&mut self, memory: &mut Memory) -> Result<(), Trap> {
        self.hand_stream_on(memory, 0)
    }

    fn hand_stream_on(&mut self, memory: &mut Memory, stream: u32) -> Result<(), Trap> {
        self.outputs.conversions.iter().try_for_each(|convert| convert(memory))?;
        let pins = self
            .outputs
            .variables
            .iter()
            .flat_map(|(start, pins)| pins.iter().map(move |pin| (start, pin)))
            .filter(|(_, pin)| pin.carrier.manner.stream == stream);
        let wire = |(start, &Pin { byte, vertex, held, carrier })| {
            let cell = storage::as_held(held, memory.peek(start, storage::bytes_at((held, byte))));
            (vertex, carrier, Cells.converted(held, carrier.scalar, cell))
        };
        self.world.outputs(pins.map(wire).collect());
        Ok(())
    }

    pub(crate) fn discard(&mut self, memory: &mut Memory) -> Next {
        self.world.discard(memory);
        if self.demotes { Next::Done } else { Next::Stop }
    }

    fn choose(&mut self, stream: Option<u32>) {
        stream
            .into_iter()
            .filter(|&stream| stream > 0)
            .for_each(|stream| self.world.hand_on(Event::Stream(stream)));
    }

    pub(crate) fn emit_vertex(
        &mut self,
        memory: &mut Memory,
        stream: Option<u32>,
    ) -> Result<(), Trap> {
        self.choose(stream);
        self.hand_stream_on(memory, stream.unwrap_or(0))?;
        self.outputs.variables.iter().for_each(|(start, _)| memory.forget(start.region));
        Ok(())
    }

    pub(crate) fn end_primitive(&mut self, stream: Option<u32>) {
        self.choose(stream);
        self.world.hand_on(Event::EndPrimitive);
    }

    /// Offers a value to the other invocations, which see it after the next pause.
    pub fn post(&mut self, value: Datum) {
        self.world.post(value);
    }

    /// This fragment's position in its quad, and what all four posted.
    pub fn quad(&mut self) -> Option<(usize, [Datum; 4])> {
        self.world.quad()
    }

    /// This invocation's position in its subgroup and, if that is defined, what each that was active posted.
    pub fn subgroup(&mut self) -> (usize, Option<Vec<Option<Datum>>>) {
        self.world.subgroup()
    }
}
