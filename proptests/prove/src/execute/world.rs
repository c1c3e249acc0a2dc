//! The world outside one invocation, of which nothing is known.

use super::Effect;
use super::memory::Region;
use super::state::{Problem, State, with};
use crate::internal::*;
use nanopass::interpret::{Address, Memory};
use nanoshade_ir::BufferKind;
use nanoshade_ir::run::{Carrier, World};

#[derive(Default)]
pub struct Anything {
    shared: u32,
    buffers: BTreeMap<BufferId, Address>,
    posted: Datum,
}

impl State {
    /// The bytes of a storage buffer. An input counts its words, of which the last may not be whole.
    pub fn size_of(&mut self, id: BufferId) -> Term {
        let words = self.store.unknown(Unknown::Input(Input::Words(id)), 32, &[]);
        let slack = self.assumptions.ragged.contains(&id).then(|| {
            let bits = self.store.unknown(Unknown::Form(format!("the slack of {id:?}")), 2, &[]);
            (bits, u32::MAX)
        });
        self.store.sum([(words, 4)].into_iter().chain(slack))
    }

    fn public(&mut self, name: Public, least: u32, size: Term, is_shared: bool) -> Address {
        let epoch = self.store.constant(0u32);
        self.run.summary.memories.entry(name).or_default();
        self.add_region(Region::Public { name, least, size, is_shared, epoch })
    }

    fn input(&mut self, input: Input, scalar: Scalar) -> Cell {
        let term = self.store.unknown(Unknown::Input(input), scalar.bits(), &[]);
        let number = if scalar == Scalar::Bool {
            self.store.converted(Scalar::U32, scalar, term.into())
        } else {
            term.into()
        };
        self.cell(number)
    }

    fn hand_on(&mut self, effect: Effect) {
        self.observe(None, self.run.events, effect);
        self.run.events = Some(self.advanced(self.run.events));
    }

    /// A function of some cells, which is defined where they all are.
    fn function(&mut self, function: Unknown, scalar: Scalar, cells: &[Cell]) -> Cell {
        let numbers: Vec<_> = cells.iter().map(|&cell| self.number(cell)).collect();
        let defined =
            numbers.iter().fold(ALWAYS, |all, number| self.store.and(all, number.defined));
        let term = self.store.unknown(
            function,
            scalar.bits(),
            &Vec::from_iter(numbers.iter().map(|number| number.term)),
        );
        self.cell(Number { defined, term })
    }

    fn predicate(&mut self, function: Unknown) -> Guard {
        self.store.atom(Node::Unknown(function, 1, List::new()))
    }

    fn is_quad_together(&mut self) -> bool {
        let whole = self.attempt.part.whole;
        let together =
            if whole == ALWAYS { ALWAYS } else { self.predicate(Unknown::Together(whole)) };
        self.decide(together)
    }
}

impl World for Anything {
    fn shared(&mut self, _: &mut Memory, bytes: u64) -> Result<Address, Trap> {
        self.shared += 1;
        Ok(with(|state| {
            let size = state.store.constant(bytes);
            state.public(Public::Shared(self.shared), bytes as u32, size, true)
        }))
    }

    fn buffer(
        &mut self,
        _: &mut Memory,
        id: BufferId,
        bytes: u64,
        is_shared: bool,
    ) -> Result<Address, Trap> {
        with(|state| {
            let is_storage = matches!(id.0, BufferKind::Storage(_));
            let declared =
                if is_storage { bytes as u32 } else { (bytes as u32).next_multiple_of(16) };
            let assumed = state.assumptions.sizes.entry(id).or_insert(declared);
            if !state.assumptions.are_settled {
                *assumed = declared.max(*assumed);
            }
            let assumed = *assumed;
            let total = if is_storage { state.size_of(id) } else { state.store.constant(assumed) };
            // Several variables may share a binding.
            let address = self
                .buffers
                .entry(id)
                .or_insert_with(|| state.public(Public::Buffer(id), assumed, total, is_shared));
            if let Region::Public { least, size, is_shared: own, .. } =
                &mut state.run.regions[address.region as usize]
            {
                (*least, *size, *own) = (assumed, total, *own || is_shared);
            }
            Ok(address.clone())
        })
    }

    fn input(&mut self, vertex: u32, Carrier { wire, scalar, .. }: Carrier) -> Cell {
        with(|state| state.input(Input::Wire { invocation: 0, vertex, wire }, scalar))
    }

    fn constant(&self, id: u32, default: Literal) -> Cell {
        with(|state| {
            if state.assumptions.fixed.contains(&id) {
                Cell::Known(default.cell())
            } else {
                state.input(Input::Constant(id), default.scalar())
            }
        })
    }

    fn outputs(&mut self, wires: Vec<(u32, Carrier, Cell)>) {
        with(|state| {
            let defined = wires.into_iter().filter(|&(.., cell)| cell != Cell::Undefined);
            let wires = defined
                .map(|(vertex, carrier, cell)| {
                    ((vertex, carrier.wire), (carrier.scalar, state.number(cell)))
                })
                .collect();
            state.hand_on(Effect::Outputs(wires))
        })
    }

    fn hand_on(&mut self, event: Event) {
        with(|state| {
            if matches!(event, Event::Call(_)) {
                state.run.calls = Some(state.advanced(state.run.calls));
            }
            // A call may run other shaders, or wait for them.
            if matches!(event, Event::Barrier(_) | Event::SubgroupBarrier(_) | Event::Call(_)) {
                state.start_epoch(|_| true);
                state.run.images = Some(state.advanced(state.run.images));
            }
            state.hand_on(Effect::Event(event))
        })
    }

    fn occasion(&mut self) -> Cell {
        with(|state| state.run.calls.map_or(0.into(), |calls| state.cell(calls.into())))
    }

    /// Any function, so that two addresses may reach the same memory or not.
    fn locate(&mut self, low: Cell, high: Cell) -> Cell {
        with(|state| state.function(Unknown::Form("an address".into()), Scalar::U32, &[low, high]))
    }

    fn discard(&mut self, _: &mut Memory) {
        with(|state| {
            state.hand_on(Effect::Event(Event::Discard));
            state.run.discarded =
                Some(state.store.or(state.run.discarded.unwrap_or(NEVER), state.attempt.part.path));
        })
    }

    fn is_helper(&mut self) -> Cell {
        with(|state| {
            let truth = state.store.truth(state.run.discarded.unwrap_or(NEVER));
            state.cell(truth.into())
        })
    }

    fn post(&mut self, value: Datum) {
        self.posted = value;
    }

    fn is_quad_together(&mut self) -> bool {
        with(State::is_quad_together)
    }

    fn quad(&mut self) -> Option<(usize, [Datum; 4])> {
        with(|state| {
            let posted: Vec<_> = self.posted.cells().map(|cell| state.store.number(cell)).collect();
            let in_lane = |state: &mut State, lane: u8, Number { defined, term }: Number| {
                let defined = if [ALWAYS, NEVER].contains(&defined) {
                    defined
                } else {
                    state.predicate(Unknown::Neighbor(lane, defined.node().0))
                };
                let term = if state.store.known(term).is_some() {
                    term
                } else {
                    state.store.unknown(
                        Unknown::Neighbor(lane, term.0),
                        state.store.bits(term),
                        &[],
                    )
                };
                state.store.cell(Number { defined, term })
            };
            let lanes = [0, 1, 2, 3]
                .map(|lane| posted.iter().map(|&number| in_lane(state, lane, number)).collect());
            state.is_quad_together().then(|| {
                let bits = [0, 1].map(|bit| {
                    let is_set = state.predicate(Unknown::Position(bit));
                    usize::from(state.decide(is_set)) << bit
                });
                (bits[0] | bits[1], lanes)
            })
        })
    }

    fn subgroup(&mut self) -> (usize, Option<Vec<Option<Datum>>>) {
        with(|state| state.attempt.problem = Some(Problem::Collective));
        (0, None)
    }

    fn texture(
        &mut self,
        scalar: Scalar,
        question: &[Cell],
        floats: &[Cell],
    ) -> Result<Cell, Trap> {
        Ok(with(|state| {
            state.function(Unknown::Texture(question.len()), scalar, &[question, floats].concat())
        }))
    }

    fn read_texel(&mut self, scalar: Scalar, texel: &[Cell]) -> Result<Datum, Trap> {
        Ok(with(|state| {
            let epoch = state.run.images.map_or(0.into(), |epoch| state.cell(epoch.into()));
            (0..4u32)
                .map(|lane| {
                    state.function(
                        Unknown::Memory(Public::Images),
                        scalar,
                        &[&[epoch], texel, &[lane.into()]].concat(),
                    )
                })
                .collect()
        }))
    }

    fn write_texel(&mut self, _: Scalar, texel: &[Cell], value: Datum) -> Result<(), Trap> {
        with(|state| {
            let numbers =
                texel.iter().copied().chain(value.cells()).map(|cell| state.number(cell)).collect();
            state.observe(Some(Public::Images), state.run.images, Effect::Change(numbers));
            state.run.images = Some(state.advanced(state.run.images));
        });
        Ok(())
    }
}
