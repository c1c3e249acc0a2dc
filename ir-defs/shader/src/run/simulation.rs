//! A made-up world, with several invocations in it.

use super::noise::{noise, smooth_noise};
use super::*;

pub(super) struct Simulation {
    header: Header,
    inputs: Inputs,
    pub invocations: Vec<Invocation>,
    pub current: usize,
    buffers: BTreeMap<BufferId, Address>,
    /// The variables that all invocations share, in the order of their declarations.
    shared: Vec<Address>,
    texels: BTreeMap<Texel, (Scalar, Datum)>,
    /// What each invocation had posted, if it was at the last meeting.
    met: Vec<Option<Datum>>,
    /// What the shader has declared, if anyone wants to know.
    pub interface: Option<Interface>,
}

#[derive(Default)]
pub(super) struct Invocation {
    events: Vec<Event>,
    calls: u32,
    shared_variables: usize,
    pub posted: Option<Datum>,
    pub is_helper: bool,
}

impl Simulation {
    pub fn new(header: Header, inputs: Inputs, count: usize) -> Self {
        let invocations = (0..count).map(|_| Invocation::default()).collect();
        let (buffers, shared, texels, met, interface) = Default::default();
        Self { header, inputs, invocations, current: 0, buffers, shared, texels, met, interface }
    }

    /// Lets some invocations see what each of them has posted.
    pub fn meet(&mut self, group: impl Iterator<Item = usize>) {
        self.met = vec![None; self.invocations.len()];
        group.for_each(|invocation| {
            self.met[invocation] = self.invocations[invocation].posted.take()
        });
    }

    pub fn outcome(&mut self, memory: &mut Memory) -> Outcome {
        let word = |&[a, b, c, d]: &[Option<u8>; 4]| Some(u32::from_le_bytes([a?, b?, c?, d?]));
        let storage =
            self.buffers.iter().filter(|((kind, _), _)| matches!(kind, BufferKind::Storage(_)));
        let (mut buffers, mut fragments) = (BTreeMap::new(), BTreeMap::new());
        for (&id, address) in storage {
            let all = memory.bytes_mut(address.region).as_chunks().0;
            let words: Vec<_> = all.iter().map(word).collect();
            let partial = (0..all.len()).filter(|&at| words[at].is_none() && all[at] != [None; 4]);
            fragments.extend(partial.map(|at| ((id, at), all[at])));
            buffers.insert(id, words);
        }
        Outcome {
            buffers,
            fragments,
            invocations: self.invocations.drain(..).map(|invocation| invocation.events).collect(),
            texels: std::mem::take(&mut self.texels),
        }
    }

    fn me(&mut self) -> &mut Invocation {
        &mut self.invocations[self.current]
    }

    fn allocate_watched(&self, memory: &mut Memory, bytes: u64) -> Result<Address, Trap> {
        let address = memory.allocate(bytes)?;
        if self.invocations.len() > 1 && !self.inputs.allow_races {
            memory.watch(address.region);
        }
        Ok(address)
    }

    /// The built-ins that say which invocation this is.
    fn position(&self, built_in: BuiltIn, component: u32) -> Option<u32> {
        use BuiltIn::*;
        let (me, [x, y, _]) = (self.current as u32, self.header.local_size());
        let lane = me % SUBGROUP_SIZE;
        let mask = |lanes: std::ops::Range<u32>| {
            lanes.filter(|_| component == 0).map(|lane| 1 << lane).sum()
        };
        Some(match built_in {
            LocalInvocationId | GlobalInvocationId => {
                [me % x, me / x % y, me / x / y][component as usize]
            }
            LocalInvocationIndex | InvocationId | VertexIndex => me,
            WorkgroupId | HelperInvocation => 0,
            LaunchId => {
                if component == 0 {
                    me
                } else {
                    0
                }
            }
            NumWorkgroups => 1,
            SubgroupSize => SUBGROUP_SIZE,
            SubgroupLocalInvocationId => lane,
            SubgroupId => me / SUBGROUP_SIZE,
            NumSubgroups => (self.invocations.len() as u32).div_ceil(SUBGROUP_SIZE),
            SubgroupEqMask => mask(lane..lane + 1),
            SubgroupGeMask => mask(lane..SUBGROUP_SIZE),
            SubgroupGtMask => mask(lane + 1..SUBGROUP_SIZE),
            SubgroupLeMask => mask(0..lane + 1),
            SubgroupLtMask => mask(0..lane),
            FragCoord if component < 2 => ((me >> component & 1) as f32 + 0.5).to_bits(),
            _ => return None,
        })
    }

    fn image_seed(&self) -> Result<u64, Trap> {
        self.inputs
            .seed
            .ok_or_else(|| Trap::Missing("the shader uses an image, and this run has none".into()))
    }
}

fn words(cells: &[Cell]) -> Option<Vec<u32>> {
    cells.iter().map(|cell| cell.word()).collect()
}

impl World for Simulation {
    fn shared(&mut self, memory: &mut Memory, bytes: u64) -> Result<Address, Trap> {
        let position = self.me().shared_variables;
        self.me().shared_variables += 1;
        if position == self.shared.len() {
            self.shared.push(self.allocate_watched(memory, bytes)?);
        }
        Ok(self.shared[position].clone())
    }

    /// A buffer that the inputs lack is one that a pass has added. It starts as zeros.
    fn buffer(
        &mut self,
        memory: &mut Memory,
        id: BufferId,
        bytes: u64,
        _: bool,
    ) -> Result<Address, Trap> {
        if let Some(address) = self.buffers.get(&id) {
            return Ok(address.clone());
        }
        let given = self.inputs.buffers.get(&id);
        let spare = if self.interface.is_some() { 0 } else { Inputs::CASE_WORDS as u64 };
        let address = self.allocate_watched(
            memory,
            4 * given.map_or(bytes / 4 + spare, |words| words.len() as u64),
        )?;
        let words = memory.bytes_mut(address.region).as_chunks_mut().0.iter_mut();
        words
            .zip(given.into_iter().flatten().chain(std::iter::repeat(&0)))
            .for_each(|(bytes, word)| *bytes = word.to_le_bytes().map(Some));
        self.buffers.insert(id, address.clone());
        Ok(address)
    }

    fn declare(&mut self, resource: Bound, qualifiers: &[Qualifier]) {
        self.interface
            .iter_mut()
            .for_each(|interface| interface.resources.push((resource, qualifiers.into())));
    }

    fn connect(&mut self, direction: Direction, pins: &[Pin]) {
        let wires = pins.iter().map(|pin| (direction, pin.vertex, pin.carrier));
        self.interface.iter_mut().for_each(|interface| interface.wires.extend(wires.clone()));
    }

    /// With an odd seed, a quad's fragments have the same inputs, so that they mostly stay together.
    fn input(&mut self, vertex: u32, carrier @ Carrier { wire, scalar, .. }: Carrier) -> Cell {
        let is_fragment = self.header.stage == Stage::Fragment;
        let me = if is_fragment && carrier.is_per_primitive() { 0 } else { self.current as u32 };
        if let Some(&bits) = self.inputs.given.get(&Input::Wire { invocation: me, vertex, wire }) {
            return Cells.number(Literal::from_cell(scalar, bits));
        }
        let position = if let Wire::BuiltIn(built_in, component) = wire {
            self.position(built_in, component)
        } else {
            None
        };
        let made_up = |seed| {
            noise(seed, scalar, (if is_fragment && seed % 2 == 1 { 0 } else { me }, vertex, wire))
        };
        let word = position.or(self.inputs.seed.map(made_up)).unwrap_or(0);
        Literal::read(scalar, &[Some(word); 2]).map(Literal::cell).into()
    }

    fn constant(&self, _: u32, default: Literal) -> Cell {
        Cells.number(default)
    }

    fn outputs(&mut self, wires: Vec<(u32, Carrier, Cell)>) {
        let defined = |(vertex, carrier, cell): (u32, Carrier, Cell)| {
            Some(((vertex, carrier.wire), Literal::from_cell(carrier.scalar, cell.bits()?)))
        };
        self.hand_on(Event::Outputs(wires.into_iter().filter_map(defined).collect()));
    }

    fn hand_on(&mut self, event: Event) {
        self.me().calls += u32::from(matches!(event, Event::Call(_)));
        if !self.me().is_helper {
            self.me().events.push(event);
        }
    }

    fn occasion(&mut self) -> Cell {
        (self.me().calls ^ (self.current as u32) << 20).into()
    }

    /// Made-up inputs hold no real addresses, so any number is one. Its low bits count bytes in the first half of
    /// the memory, and its other bits are mixed in.
    fn locate(&mut self, low: Cell, high: Cell) -> Cell {
        let window = Pointee::MEMORY_BYTES / 2;
        let byte = |(low, high): (u32, u32)| {
            low.wrapping_add((low / window).wrapping_add(high) % 31 * 256) % window
        };
        low.word().zip(high.word()).map(byte).into()
    }

    fn discard(&mut self, memory: &mut Memory) {
        self.hand_on(Event::Discard);
        if !std::mem::replace(&mut self.me().is_helper, true) {
            self.buffers
                .values()
                .for_each(|buffer| memory.mute(buffer.region, self.current as u16));
        }
    }

    fn is_helper(&mut self) -> Cell {
        u32::from(self.me().is_helper).into()
    }

    fn post(&mut self, value: Datum) {
        self.me().posted = Some(value);
    }

    fn is_quad_together(&mut self) -> bool {
        self.met.iter().flatten().count() == 4
    }

    fn quad(&mut self) -> Option<(usize, [Datum; 4])> {
        Some((
            self.current,
            self.met.iter().flatten().cloned().collect::<Vec<_>>().try_into().ok()?,
        ))
    }

    fn subgroup(&mut self) -> (usize, Option<Vec<Option<Datum>>>) {
        let size = SUBGROUP_SIZE as usize;
        // Whether a helper takes part is up to the device.
        let has_helpers = self.invocations.iter().take(size).any(|one| one.is_helper);
        (
            self.current % size,
            self.met.chunks(size).nth(self.current / size).filter(|_| !has_helpers).map(Vec::from),
        )
    }

    /// Integers are never zero, since they may be sizes. Floats vary smoothly with `floats`, as a
    /// filtered texture does, so that an inexact pass's rounding stays small.
    fn texture(
        &mut self,
        scalar: Scalar,
        question: &[Cell],
        floats: &[Cell],
    ) -> Result<Cell, Trap> {
        let seed = self.image_seed()?;
        let Some((question, floats)) = words(question).zip(words(floats)) else {
            return Ok(Cell::Undefined);
        };
        if let Some(&bits) = self.inputs.given.get(&Input::texture(&question, &floats)) {
            return Ok(Cell::Known(bits));
        }
        let value = smooth_noise(
            seed,
            &question[..],
            &Vec::from_iter(floats.into_iter().map(f32::from_bits)),
        )
        .to_bits();
        Ok(if scalar == Scalar::F32 { value } else { 1 + noise(seed, scalar, value) }.into())
    }

    fn read_texel(&mut self, scalar: Scalar, texel: &[Cell]) -> Result<Datum, Trap> {
        let (seed, texel) = (self.image_seed()?, words(texel).unwrap_or_default());
        let lane = |lane: u32| {
            let given =
                self.inputs.given.get(&Input::texture(&[&texel[..], &[lane]].concat(), &[]));
            Cell::Known(
                given.copied().unwrap_or_else(|| noise(seed, scalar, (&texel, lane)).into()),
            )
        };
        Ok(self
            .texels
            .get(&texel)
            .map_or_else(|| (0..4).map(lane).collect(), |(_, written)| written.clone()))
    }

    fn write_texel(&mut self, scalar: Scalar, texel: &[Cell], value: Datum) -> Result<(), Trap> {
        self.image_seed()?;
        if !self.me().is_helper {
            self.texels.insert(words(texel).unwrap_or_default(), (scalar, value));
        }
        Ok(())
    }
}
