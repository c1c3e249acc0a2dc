//! Forms that deal with the stage, or with other invocations.

use super::expect;
use crate::internal::*;
use crate::run::Event;

/// Drops the fragment. The invocation ends, or if the header says that it `demotes`,
/// it runs on as a helper, whose writes to buffers and images are lost.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct Discard;

impl Operation for Discard {
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::stage(p, Stage::Fragment).map(|()| Typed::Nothing)
    }
    fn effects(&self) -> Effects {
        Effects::STEERS
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let (host, memory) = m.host_and_memory::<Host>()?;
        Ok(host.discard(memory))
    }
}

/// Drops the fragment if a condition holds, for targets with no branches.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct DiscardIf {
    /// A `bool`.
    pub condition: Value,
}

impl Operation for DiscardIf {
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::condition(p, self.condition).and_then(|()| Discard.typing(p))
    }
    fn effects(&self) -> Effects {
        Effects::STEERS
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        if m.decider(self.condition)? != 0 { Discard.eval(m) } else { Ok(Next::Done) }
    }
}

/// Which difference a derivative takes. `Width` is the sum of the sizes of the other two.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    /// Along a row.
    X,
    /// Along a column.
    Y,
    /// Both, as `fwidth` gives.
    Width,
}

/// Whether a derivative is taken for each pair of fragments, or once for the quad.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Grain {
    /// For each pair.
    Fine,
    /// Once for the quad.
    Coarse,
}

/// How a value changes across a 2x2 quad of fragments.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Derivative {
    /// Which difference.
    pub axis: Axis,
    /// Floats.
    pub value: Value,
    /// If none, the driver chooses.
    pub grain: Option<Grain>,
}

impl Operation for Derivative {
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::stage(p, Stage::Fragment)?;
        ensure(expect::numeric(p, self.value)?.scalar == Scalar::F32, "expected floats")?;
        Ok(p.type_of(self.value).into())
    }
    fn effects(&self) -> Effects {
        Effects { pinned: true, ..Effects::PURE }
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let value = m.get(self.value).clone();
        m.host::<Host>()?.post(value);
        Ok(Next::Pause)
    }
    fn wake(&self, m: &mut Machine) -> Eval {
        let ty = Scalar::F32.times(m.program.lanes(self.value));
        let Some((me, quad)) = m.host::<Host>()?.quad() else {
            return Ok(Datum::undefined(ty.lanes.into()).into());
        };
        let me = if self.grain == Some(Grain::Coarse) { 0 } else { me };
        let across = |bit: usize| Op::Sub.eval(ty, &[&quad[me | bit], &quad[me & !bit]]);
        let size = |bit| Op::Abs.eval(ty, &[&across(bit)]);
        Ok(Next::Value(match self.axis {
            Axis::X => across(1),
            Axis::Y => across(2),
            Axis::Width => Op::Add.eval(ty, &[&size(1), &size(2)]),
        }))
    }
}

/// Where in the fragment an input is interpolated.
#[derive(Field, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Position {
    /// Inside the part that the primitive covers.
    Centroid,
    /// At a sample, given as an `i32`.
    Sample(Value),
    /// At an `f32x2` from the centre.
    Offset(Value),
}

impl Position {
    /// The interpreter has no rasteriser, so to interpolate it adds this float to the value at the centre.
    pub fn shift(self, m: &Machine) -> Cell {
        match self {
            Position::Centroid => 0.125f32.to_bits().into(),
            Position::Sample(sample) => Cells.converted(Scalar::U32, Scalar::F32, m.get(sample)[0]),
            Position::Offset(offset) => Self::shift_at(m.get(offset)),
        }
    }

    /// The [shift](Self::shift) at an offset.
    pub fn shift_at(offset: &Datum) -> Cell {
        Op::Length.eval(Scalar::F32.times(2), &[offset])[0]
    }
}

/// An input, or one lane of it, interpolated somewhere else in the fragment.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Interpolate {
    /// The input.
    pub place: Place,
    /// Where in the fragment.
    pub position: Position,
    /// Which lane, if only one is wanted.
    pub lane: Option<Value>,
}

impl Operation for Interpolate {
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::stage(p, Stage::Fragment)?;
        match self.position {
            Position::Centroid => {}
            Position::Sample(sample) => expect::exactly(p, sample, Scalar::I32.times(1))?,
            Position::Offset(offset) => expect::exactly(p, offset, Scalar::F32.times(2))?,
        }
        let ty = expect::target(p, self.place, self.lane)?;
        ensure(ty.scalar == Scalar::F32, "expected floats").map(|()| Typed::new(ty))
    }
    fn effects(&self) -> Effects {
        Effects { pinned: true, ..Effects::reads(self.place) }
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        self.shifted(m, self.position.shift(m))
    }
}

impl Interpolate {
    /// Its value at a position that has this [shift](Position::shift).
    pub fn shifted(&self, m: &mut Machine, shift: Cell) -> Eval {
        let ty = expect::target(m.program, self.place, self.lane).map_err(Trap::Undefined)?;
        let address = expect::target_address(m, self.place, self.lane)?;
        let centre = storage::read_lanes(m.memory, &address, ty.scalar, 0..ty.lanes)?;
        Ok(centre
            .cells()
            .map(|lane| Cells.primitive(Op::Add, ty.scalar, &[lane, shift]))
            .collect::<Datum>()
            .into())
    }
}

/// Orders accesses to the kinds of memory that it names, as the workgroup sees them or as the
/// whole `device` does. With `wait`, it also waits for the workgroup or the patch.
#[derive(Form, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[form(())]
pub struct Barrier {
    /// Whether it waits for the workgroup.
    pub wait: bool,
    /// Whether the whole device sees the order.
    pub device: bool,
    /// Whether it orders shared variables.
    pub shared: bool,
    /// Whether it orders buffers.
    pub buffers: bool,
    /// Whether it orders images.
    pub images: bool,
}

impl Operation for Barrier {
    fn typing(&self, p: &dyn Program) -> Typing {
        let has_group = p.stage().has_workgroups() || p.stage() == Stage::TessControl;
        ensure(has_group || !self.wait, "this stage has nothing to wait for")?;
        ensure(self.wait || self.shared || self.buffers || self.images, "it does nothing")
            .map(|()| Typed::Nothing)
    }
    fn effects(&self) -> Effects {
        Effects { steers: false, ..Effects::ANY }
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        m.host::<Host>()?.world().hand_on(Event::Barrier(*self));
        Ok(if self.wait { Next::Pause } else { Next::Done })
    }
}

/// Hands a geometry shader's outputs on as a vertex. They are undefined afterwards.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct EmitVertex {
    /// The stream, if it is not the first.
    pub stream: Option<u32>,
}

/// How many streams of vertices a geometry shader may have.
pub const STREAM_LIMIT: u32 = 4;

fn stream_typing(p: &dyn Program, stream: Option<u32>) -> Typing {
    ensure(stream.unwrap_or(0) < STREAM_LIMIT, "there is no such stream")?;
    expect::stage(p, Stage::Geometry).map(|()| Typed::Nothing)
}

impl Operation for EmitVertex {
    fn typing(&self, p: &dyn Program) -> Typing {
        stream_typing(p, self.stream)
    }
    fn effects(&self) -> Effects {
        Effects { reads: Access::Anything, writes: Access::Anything, ..Effects::PURE }
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let (host, memory) = m.host_and_memory::<Host>()?;
        host.emit_vertex(memory, self.stream).map(|()| Next::Done)
    }
}

/// Ends a geometry shader's strip.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct EndPrimitive {
    /// The stream, if it is not the first.
    pub stream: Option<u32>,
}

impl Operation for EndPrimitive {
    fn typing(&self, p: &dyn Program) -> Typing {
        stream_typing(p, self.stream)
    }
    fn effects(&self) -> Effects {
        Effects { writes: Access::Anything, ..Effects::PURE }
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        m.host::<Host>()?.end_primitive(self.stream);
        Ok(Next::Done)
    }
}
