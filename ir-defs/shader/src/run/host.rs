//! The world outside a running shader.

use super::noise::{noise, smooth_noise};
use super::*;

/// The world outside a running shader. Forms reach it through [`Machine::host`].
pub struct Host {
    header: Header,
    inputs: Inputs,
    invocations: Vec<Invocation>,
    current: usize,
    buffers: BTreeMap<BufferId, Address>,
    /// The variables that all invocations share, in the order of their declarations.
    shared: Vec<Address>,
    texels: BTreeMap<Texel, (Scalar, Datum)>,
    /// What each invocation had posted when they last met.
    met: Vec<Datum>,
}

/// Sets an output from the variable that stands in for it.
type Conversion = Box<dyn Fn(&mut Memory) -> Result<(), Trap>>;

#[derive(Default)]
struct Invocation {
    conversions: Vec<Conversion>,
    /// Each output's address and pins.
    outputs: Vec<(Address, Vec<Pin>)>,
    events: Vec<Event>,
    shared_variables: usize,
    posted: Option<Datum>,
    is_helper: bool,
}

impl Invocation {
    fn choose(&mut self, stream: Option<u32>) {
        self.events.extend(stream.filter(|&stream| stream > 0).map(Event::Stream));
    }

    fn wires(&self, memory: &mut Memory) -> Result<Wires, Trap> {
        self.conversions.iter().try_for_each(|convert| convert(memory))?;
        let pins =
            self.outputs.iter().flat_map(|(start, pins)| pins.iter().map(move |pin| (start, pin)));
        let value = |(start, pin): (&Address, &Pin)| {
            let held = Literal::from_cell(
                pin.held,
                memory.peek(start, storage::bytes_at((pin.held, pin.byte)))?,
            );
            Some(((pin.vertex, pin.wire), held.convert(pin.carried)?))
        };
        Ok(pins.filter_map(value).collect())
    }
}

impl Host {
    pub(super) fn new(header: Header, inputs: Inputs, count: usize) -> Self {
        let invocations = (0..count).map(|_| Invocation::default()).collect();
        let (buffers, shared, texels, met) = Default::default();
        Self { header, inputs, invocations, current: 0, buffers, shared, texels, met }
    }

    pub(super) fn switch_to(&mut self, invocation: usize) {
        self.current = invocation;
    }

    /// Each invocation has paused or ended. They see what was posted if all are at the same pause.
    pub(super) fn meet(&mut self, together: bool) {
        let posted = self.invocations.iter_mut().filter_map(|invocation| invocation.posted.take());
        self.met = posted.filter(|_| together).collect();
    }

    pub(super) fn into_outcome(self, memory: &mut Memory) -> Result<Outcome, Trap> {
        let storage =
            self.buffers.iter().filter(|((kind, _), _)| matches!(kind, BufferKind::Storage(_)));
        let events = |mut invocation: Invocation| {
            if self.header.stage != Stage::Geometry && invocation.events.is_empty() {
                invocation.events.push(Event::Outputs(invocation.wires(memory)?));
            }
            Ok(invocation.events)
        };
        let invocations = self.invocations.into_iter().map(events).collect::<Result<_, _>>()?;
        Ok(Outcome {
            buffers: storage
                .map(|(&id, address)| (id, storage::words(memory, address.region)))
                .collect(),
            invocations,
            texels: self.texels,
        })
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

    pub(crate) fn allocate_shared(
        &mut self,
        memory: &mut Memory,
        bytes: u64,
    ) -> Result<Address, Trap> {
        let position = self.me().shared_variables;
        self.me().shared_variables += 1;
        if position == self.shared.len() {
            self.shared.push(self.allocate_watched(memory, bytes)?);
        }
        Ok(self.shared[position].clone())
    }

    pub(crate) fn bind_buffer(
        &mut self,
        memory: &mut Memory,
        kind: BufferKind,
        index: u32,
    ) -> Result<Address, Trap> {
        if let Some(address) = self.buffers.get(&(kind, index)) {
            return Ok(address.clone());
        }
        let words = self.inputs.buffers.get(&(kind, index)).map_or(&[][..], Vec::as_slice);
        let address = self.allocate_watched(memory, 4 * words.len() as u64)?;
        storage::set_words(memory, &address, words.iter().copied());
        for helper in (0..).zip(&self.invocations).filter(|(_, one)| one.is_helper) {
            memory.mute(address.region, helper.0);
        }
        self.buffers.insert((kind, index), address.clone());
        Ok(address)
    }

    /// Fills an input from its wires, or notes an output's for later.
    pub(crate) fn connect(
        &mut self,
        memory: &mut Memory,
        direction: Direction,
        start: &Address,
        pins: Vec<Pin>,
    ) {
        match direction {
            Direction::Out => self.me().outputs.push((start.clone(), pins)),
            Direction::In => {
                for pin in pins {
                    let value = Literal::read(pin.carried, &[Some(self.input(&pin)); 2]);
                    let cell = value.and_then(|value| value.convert(pin.held)).map(Literal::cell);
                    memory.poke(start, storage::bytes_at((pin.held, pin.byte)), cell);
                }
            }
        }
    }

    fn input(&self, pin: &Pin) -> u32 {
        use BuiltIn::*;
        let (me, [x, y, _]) = (self.current as u32, self.header.local_size());
        let lane = me % SUBGROUP_SIZE;
        let mask = |word, lanes: std::ops::Range<u32>| {
            lanes.filter(|_| word == 0).map(|lane| 1 << lane).sum()
        };
        match pin.wire {
            Wire::BuiltIn(LocalInvocationId | GlobalInvocationId, axis) => {
                [me % x, me / x % y, me / x / y][axis as usize]
            }
            Wire::BuiltIn(LocalInvocationIndex | InvocationId | VertexIndex, _) => me,
            Wire::BuiltIn(WorkgroupId | HelperInvocation, _) => 0,
            Wire::BuiltIn(NumWorkgroups, _) => 1,
            Wire::BuiltIn(SubgroupSize, _) => SUBGROUP_SIZE,
            Wire::BuiltIn(SubgroupLocalInvocationId, _) => lane,
            Wire::BuiltIn(SubgroupId, _) => me / SUBGROUP_SIZE,
            Wire::BuiltIn(NumSubgroups, _) => {
                (self.invocations.len() as u32).div_ceil(SUBGROUP_SIZE)
            }
            Wire::BuiltIn(SubgroupEqMask, word) => mask(word, lane..lane + 1),
            Wire::BuiltIn(SubgroupGeMask, word) => mask(word, lane..SUBGROUP_SIZE),
            Wire::BuiltIn(SubgroupGtMask, word) => mask(word, lane + 1..SUBGROUP_SIZE),
            Wire::BuiltIn(SubgroupLeMask, word) => mask(word, 0..lane + 1),
            Wire::BuiltIn(SubgroupLtMask, word) => mask(word, 0..lane),
            Wire::BuiltIn(FragCoord, axis @ (0 | 1)) => ((me >> axis & 1) as f32 + 0.5).to_bits(),
            wire => {
                self.inputs.seed.map_or(0, |seed| noise(seed, pin.carried, (me, pin.vertex, wire)))
            }
        }
    }

    pub(crate) fn discard(&mut self, memory: &mut Memory) -> Next {
        if !std::mem::replace(&mut self.me().is_helper, true) {
            self.me().events.push(Event::Discard);
            self.buffers
                .values()
                .for_each(|buffer| memory.mute(buffer.region, self.current as u16));
        }
        if self.header.demotes { Next::Done } else { Next::Stop }
    }

    /// Has `convert` run each time that this invocation hands its outputs on.
    pub(crate) fn before_outputs(&mut self, convert: Conversion) {
        self.me().conversions.push(convert);
    }

    pub(crate) fn emit_vertex(
        &mut self,
        memory: &mut Memory,
        stream: Option<u32>,
    ) -> Result<(), Trap> {
        let me = self.me();
        me.choose(stream);
        me.events.push(Event::Outputs(me.wires(memory)?));
        me.outputs.iter().for_each(|(start, _)| memory.forget(start.region));
        Ok(())
    }

    pub(crate) fn end_primitive(&mut self, stream: Option<u32>) {
        self.me().choose(stream);
        self.me().events.push(Event::EndPrimitive);
    }

    /// Offers a value to the other invocations, which see it after the next pause.
    pub fn post(&mut self, value: Datum) {
        self.me().posted = Some(value);
    }

    /// This fragment's position in its quad, and what all four posted.
    pub fn quad(&self) -> Option<(usize, &[Datum; 4])> {
        Some((self.current, self.met[..].try_into().ok()?))
    }

    /// This invocation's position in its subgroup, and what all of that posted, if all were there.
    pub fn subgroup(&self) -> (usize, Option<&[Datum]>) {
        let size = SUBGROUP_SIZE as usize;
        // Whether a helper takes part is up to the device.
        let has_helpers = self.invocations.iter().take(size).any(|one| one.is_helper);
        (
            self.current % size,
            self.met.chunks(size).nth(self.current / size).filter(|_| !has_helpers),
        )
    }

    /// Whether an invocation has paused to exchange values, and not at a barrier.
    pub(super) fn has_posted(&self, invocation: usize) -> bool {
        self.invocations[invocation].posted.is_some()
    }

    fn image_seed(&self) -> Result<u64, Trap> {
        self.inputs
            .seed
            .ok_or_else(|| Trap::Missing("the shader uses an image, and this run has none".into()))
    }

    /// Integers are never zero, since they may be sizes. Floats vary smoothly with `floats`, as a
    /// filtered texture does, so that an inexact pass's rounding stays small.
    pub(crate) fn texture_noise(
        &self,
        ty: Numeric,
        question: &[Word],
        floats: &[Word],
    ) -> Result<Datum, Trap> {
        let seed = self.image_seed()?;
        let floats: Option<Vec<_>> = floats.iter().map(|word| word.map(f32::from_bits)).collect();
        let floats = floats.filter(|_| !question.contains(&None));
        let lane = |lane: u8| {
            let value = smooth_noise(seed, (question, lane), floats.as_ref()?);
            Some(if ty.scalar == Scalar::F32 {
                value.to_bits()
            } else {
                1 + noise(seed, ty.scalar, value.to_bits())
            })
        };
        Ok((0..ty.lanes).map(lane).collect())
    }

    pub(crate) fn read_texel(&self, scalar: Scalar, texel: &Texel) -> Result<Datum, Trap> {
        let seed = self.image_seed()?;
        let unwritten = || (0..4).map(|lane| Some(noise(seed, scalar, (texel, lane)))).collect();
        Ok(self.texels.get(texel).map_or_else(unwritten, |(_, written)| written.clone()))
    }

    pub(crate) fn write_texel(
        &mut self,
        scalar: Scalar,
        texel: Texel,
        value: Datum,
    ) -> Result<(), Trap> {
        self.image_seed()?;
        if !self.me().is_helper {
            self.texels.insert(texel, (scalar, value));
        }
        Ok(())
    }
}
