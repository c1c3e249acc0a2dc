//! What a shader asks the driver to do: to trace a ray, to start other shaders, to end this one, or to print.
//!
//! The interpreter has no driver. Such a call is an event with its operands, and what comes back is noise that
//! depends on how many came before. So two programs agree just when they make the same calls in the same order.

use super::addresses::check_address;
use super::expect;
use crate::internal::*;
use crate::run::{Carrier, Event, Manner, Wire};

pub(super) const BOOL: Numeric = Scalar::Bool.times(1);
pub(super) const INT: Numeric = Scalar::I32.times(1);
pub(super) const UINT: Numeric = Scalar::U32.times(1);
pub(super) const FLOAT: Numeric = Scalar::F32.times(1);
pub(super) const POINT: Numeric = Scalar::F32.times(3);
const CLOCK: Numeric = Scalar::U32.times(2);

/// Each component of some values, after its scalar.
pub(super) fn typed_cells(m: &Machine, values: &[Value]) -> Vec<(Scalar, Cell)> {
    let cells = |&value| {
        m.program
            .components(m.program.type_of(value))
            .into_iter()
            .map(|(scalar, _)| scalar)
            .zip(m.get(value).cells())
    };
    values.iter().flat_map(cells).collect()
}

/// Each component of what a place holds, after its scalar.
pub(super) fn typed_contents(m: &mut Machine, place: Place) -> Result<Vec<(Scalar, Cell)>, Trap> {
    let count = m.program.component_count(m.program.type_at(place));
    m.host::<Host>()?.spend_on_wires(count)?;
    let contents = super::access::load(m, place)?;
    Ok(m.program
        .components(m.program.type_at(place))
        .into_iter()
        .map(|(scalar, _)| scalar)
        .zip(contents.cells())
        .collect())
}

/// Hands on the event of a call, and then its operands as if they were outputs.
pub(super) fn call_out(
    m: &mut Machine,
    name: Name,
    operands: &[(Scalar, Cell)],
) -> Result<(), Trap> {
    let wire = |(location, &(scalar, cell))| {
        (
            0,
            Carrier {
                wire: Wire::Location { location, component: 0, index: 0 },
                scalar,
                manner: Manner::default(),
            },
            cell,
        )
    };
    let host = m.host::<Host>()?;
    host.spend(operands.len() as u64)?;
    let world = host.world();
    world.hand_on(Event::Call(name));
    world.outputs((0..).zip(operands).map(wire).collect());
    Ok(())
}

/// What the driver gives for some operands: a made-up number for each of `scalars`. `salt` tells questions apart.
pub(super) fn answer(
    m: &mut Machine,
    salt: u32,
    operands: &[(Scalar, Cell)],
    scalars: impl IntoIterator<Item = Scalar>,
) -> Result<Datum, Trap> {
    let (mut question, mut floats) = (vec![Cell::from(salt << 8), 0.into()], Vec::new());
    for &(scalar, cell) in operands {
        match scalar.is_float() {
            true => floats.push(Cells.converted(scalar, Scalar::F32, cell)),
            false => question.push(Cells.converted(scalar, Scalar::U32, cell)),
        }
    }
    let world = m.host::<Host>()?.world();
    let mut draw = |at: u32, scalar| {
        question[1] = at.into();
        world.texture(scalar, &question, &floats)
    };
    let number = |(at, scalar): (u32, Scalar)| {
        let drawn = if scalar.is_float() { Scalar::F32 } else { Scalar::U32 };
        let noise = draw(3 * at, drawn)?;
        // Made-up integers are never zero.
        let is_odd = || Cells.primitive(Op::And, drawn, &[noise, 1.into()]);
        let number =
            Cells.converted(drawn, scalar, if scalar == Scalar::Bool { is_odd() } else { noise });
        // To a prover it must be any number at all, and one word has too few bits for that.
        (0..2u32).filter(|_| scalar.bits() == 64).try_fold(number, |number, half| {
            let word =
                Cells.converted(Scalar::U32, Scalar::U64, draw(3 * at + 1 + half, Scalar::U32)?);
            let placed = Cells.primitive(Op::Shl, Scalar::U64, &[word, (32 * half).into()]);
            Ok(Cells.primitive(Op::Xor, Scalar::U64, &[number, placed]))
        })
    };
    (0..).zip(scalars).map(number).collect()
}

/// An [`answer`] to the call that was last handed on.
pub(super) fn reply(
    m: &mut Machine,
    salt: u32,
    scalars: impl IntoIterator<Item = Scalar>,
) -> Result<Datum, Trap> {
    let occasion = m.host::<Host>()?.world().occasion();
    answer(m, salt, &[(Scalar::U32, occasion)], scalars)
}

/// Overwrites a place with a [`reply`].
pub(super) fn reply_in(m: &mut Machine, salt: u32, place: Place) -> Result<(), Trap> {
    let scalars =
        m.program.components(m.program.type_at(place)).into_iter().map(|(scalar, _)| scalar);
    let datum = reply(m, salt, scalars)?;
    super::access::write(m, place, &datum).map(drop)
}

/// Checks operands against their types. One that has none is an acceleration structure, or its address.
pub(super) fn check_operands(
    p: &dyn Program,
    operands: &[Value],
    wanted: &[Option<Numeric>],
) -> Checked {
    ensure(operands.len() == wanted.len(), "there are too many or too few operands")?;
    operands.iter().zip(wanted).try_for_each(|(&operand, wanted)| match *wanted {
        Some(wanted) => expect::exactly(p, operand, wanted),
        None if p.type_as::<AccelerationStructure>(p.type_of(operand)).is_some() => Ok(()),
        None => check_address(p, operand),
    })
}

/// What the driver is asked to do. Each means what SPIR-V's instruction for it does, if there is one.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DriverOp {
    /// Traces a ray, whose shaders get a payload.
    TraceRay,
    /// Calls the callable shader with an index.
    ExecuteCallable,
    /// Reports a hit at a distance, with a kind, and says whether it is accepted.
    ReportIntersection,
    /// Ends an any-hit shader, and lets the ray go on.
    IgnoreIntersection,
    /// Ends an any-hit shader, and stops the ray here.
    TerminateRay,
    /// Says how many vertices and primitives a mesh has.
    SetMeshOutputs,
    /// Ends a task shader, and starts so many workgroups of the mesh shader along each axis.
    EmitMeshTasks,
    /// Starts the part of a fragment shader that its interlock is for.
    BeginInterlock,
    /// Ends that part.
    EndInterlock,
    /// Drops the fragment, which runs on as a helper.
    Demote,
    /// Drops the fragment, and ends the invocation.
    TerminateInvocation,
    /// Whether the fragment is a helper by now.
    IsHelper,
    /// The two words of the subgroup's clock.
    SubgroupClock,
    /// The two words of the device's clock.
    DeviceClock,
    /// Whether a [`Residency`] says that all texels were in memory.
    AreResident,
    /// How many samples a pixel of the render target has. Only Direct3D can say.
    TargetSamples,
}

/// The types of a [`DriverOp`], and who can ask for it.
pub struct DriverSignature {
    /// The stages. If there are none, all can.
    pub stages: &'static [Stage],
    /// Its operands. One that has no type is an acceleration structure, or the address of one.
    pub operands: &'static [Option<Numeric>],
    /// The classes that its payload may be of. If there are none, it takes none.
    pub payloads: &'static [PayloadClass],
    /// Its result.
    pub result: Option<Numeric>,
}

impl DriverOp {
    /// Every operation.
    pub const ALL: [Self; 16] = {
        use DriverOp::*;
        [
            TraceRay,
            ExecuteCallable,
            ReportIntersection,
            IgnoreIntersection,
            TerminateRay,
            SetMeshOutputs,
            EmitMeshTasks,
            BeginInterlock,
            EndInterlock,
            Demote,
            TerminateInvocation,
            IsHelper,
            SubgroupClock,
            DeviceClock,
            AreResident,
            TargetSamples,
        ]
    };

    /// Its types.
    #[rustfmt::skip]
    pub fn signature(self) -> DriverSignature {
        use {DriverOp::*, PayloadClass as Class, Stage::*};
        const RAY: &[Option<Numeric>] =
            &[None, Some(UINT), Some(UINT), Some(UINT), Some(UINT), Some(UINT), Some(POINT), Some(FLOAT), Some(POINT), Some(FLOAT)];
        let row = |stages, operands, payloads, result| DriverSignature { stages, operands, payloads, result };
        match self {
            TraceRay => row(Class::Ray.stages(), RAY, &[Class::Ray, Class::IncomingRay], None),
            ExecuteCallable => row(Class::Callable.stages(), &[Some(UINT)], &[Class::Callable, Class::IncomingCallable], None),
            ReportIntersection => row(&[Intersection], &[Some(FLOAT), Some(UINT)], &[], Some(BOOL)),
            IgnoreIntersection | TerminateRay => row(&[AnyHit], &[], &[], None),
            SetMeshOutputs => row(&[Mesh], &[Some(UINT); 2], &[], None),
            EmitMeshTasks => row(&[Task], &[Some(UINT); 3], &[], None),
            BeginInterlock | EndInterlock | Demote | TerminateInvocation => row(&[Fragment], &[], &[], None),
            IsHelper => row(&[Fragment], &[], &[], Some(BOOL)),
            SubgroupClock | DeviceClock => row(&[], &[], &[], Some(CLOCK)),
            AreResident => row(&[], &[Some(INT)], &[], Some(BOOL)),
            TargetSamples => row(&[Fragment], &[], &[], Some(UINT)),
        }
    }

    /// Whether the invocation ends there.
    pub fn ends_invocation(self) -> bool {
        use DriverOp::*;
        matches!(self, IgnoreIntersection | TerminateRay | EmitMeshTasks | TerminateInvocation)
    }

    /// Whether it stands in the entry function once calls are inlined, as outputs that are copied at its end need.
    pub(crate) fn belongs_in_entry(self) -> bool {
        self.ends_invocation() || matches!(self, Self::BeginInterlock | Self::EndInterlock)
    }
}

/// A request to the driver, written by its own name: `trace_ray`.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Values)]
pub struct DriverCall {
    /// What is asked.
    #[form(mnemonic)]
    pub op: DriverOp,
    /// As its [`signature`](DriverOp::signature) says.
    pub operands: Box<[Value]>,
    /// What the shaders that it starts may read and write.
    pub payload: Option<Var>,
}

impl Operation for DriverCall {
    fn typing(&self, p: &dyn Program) -> Typing {
        let DriverSignature { stages, operands, payloads, result } = self.op.signature();
        ensure(stages.is_empty() || stages.contains(&p.stage()), "this stage cannot ask for that")?;
        let fits =
            |var| p.variable_as::<Payload>(var).is_some_and(|of| payloads.contains(&of.class));
        ensure(self.payload.map_or(payloads.is_empty(), fits), "the payload does not fit")?;
        check_operands(p, &self.operands, operands)
            .map(|()| result.map_or(Typed::Nothing, Typed::new))
    }

    fn effects(&self) -> Effects {
        match self.op {
            DriverOp::AreResident | DriverOp::TargetSamples => Effects::PURE,
            DriverOp::IsHelper => Effects { reads: Access::Anything, ..Effects::PURE },
            _ => Effects { pinned: false, ..Effects::ANY },
        }
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        let operands = typed_cells(m, &self.operands);
        let (host, memory) = m.host_and_memory::<Host>()?;
        match self.op {
            DriverOp::IsHelper => {
                let (wire, world) = (Wire::BuiltIn(BuiltIn::HelperInvocation, 0), host.world());
                let carrier = Carrier { wire, scalar: Scalar::Bool, manner: Manner::default() };
                let either = [world.input(0, carrier), world.is_helper()];
                return Ok(Datum::of(Cells.primitive(Op::Or, Scalar::Bool, &either)).into());
            }
            DriverOp::AreResident => return Ok(answer(m, 0, &operands, [Scalar::Bool])?.into()),
            DriverOp::TargetSamples => return Ok(answer(m, 4, &[], [Scalar::U32])?.into()),
            DriverOp::Demote | DriverOp::TerminateInvocation => host.world().discard(memory),
            _ => {
                // The hit shaders get the attributes as they are now.
                if self.op == DriverOp::ReportIntersection {
                    host.hand_outputs_on(memory)?;
                }
                let payload = self
                    .payload
                    .map_or(Ok(Vec::new()), |payload| typed_contents(m, payload.into()))?;
                call_out(m, self.op.keyword().into(), &[&operands[..], &payload].concat())?;
            }
        }
        if let Some(payload) = self.payload {
            reply_in(m, 1, payload.into())?;
        }
        // A hit that is accepted shortens the ray.
        for &var in m.program.globals().iter().filter(|_| self.op == DriverOp::ReportIntersection) {
            let link = m.program.variable_as::<Varying>(var).map(|of| of.port.link);
            if link == Some(Link::BuiltIn(BuiltIn::RayTmax)) {
                reply_in(m, 3, var.into())?;
            }
        }
        Ok(match self.op.signature().result {
            _ if self.op.ends_invocation() => Next::Stop,
            Some(Numeric { scalar, lanes }) => reply(m, 2, vec![scalar; lanes.into()])?.into(),
            None => Next::Done,
        })
    }
}

/// Sends a message to a debugger: GLSL's `debugPrintfEXT`.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct Print {
    /// The text, with a `%` for each argument.
    pub format: Name,
    /// Scalars and vectors.
    pub arguments: Box<[Value]>,
}

impl Operation for Print {
    fn typing(&self, p: &dyn Program) -> Typing {
        self.arguments
            .iter()
            .try_for_each(|&argument| expect::numeric(p, argument).map(drop))
            .map(|()| Typed::Nothing)
    }

    fn effects(&self) -> Effects {
        Effects { writes: Access::Anything, ..Effects::PURE }
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        let arguments = typed_cells(m, &self.arguments);
        call_out(m, format!("print {:?}", self.format).into(), &arguments).map(|()| Next::Done)
    }
}
