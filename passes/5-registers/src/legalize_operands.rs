use crate::float_instruction::Instruction;
use crate::internal::*;
use crate::name_operands::pick;
use nanopass::{Edit, Editor, Id, IdMut, Operation, Step};

/// Copies each operand that a profile of Direct3D 9 cannot take as it is to a temporary register.
///
/// ```text
/// mul r0, c1, c2          =>    mov r1, c2;  mul r0, c1, r1           one port for constants
/// add r0.xy, r1.yx, c0    =>    mov r2.x, r1.y;  mov r2.y, r1.x;  ... no such swizzle in ps_2_0
/// ```
///
/// Lane N of a vector is always in component N of its register, so swizzles are known here, before
/// registers are.
pub fn legalize_operands(profile: Profile) -> Step<Sm3Ssa, Sm3Legal> {
    Step::new("legalize_operands", move |module| Editor::run(module, &mut Legalizer(profile)))
        .establishing()
}

/// Whether an instruction may put its result straight in some components of another register.
pub fn may_redirect(
    profile: Profile,
    p: &dyn Program,
    write: &Write,
    to: Var,
    components: &[u8],
) -> bool {
    let Some(op) = p.definition(write.value.def()).map(|inst| p.op(inst)) else { return false };
    let (is_temporary, stays) =
        (p.variable_as::<Virtual>(to).is_some(), *components == *write.lanes);
    let (mut spoils, is_spoilt) =
        (false, |value| register(p, value) == Some(to) && is_read_late(p, op, value, components));
    op.visit(&mut |id| spoils |= id.def().is_some_and(|def| is_spoilt(def.value())));
    match Row::of(op) {
        _ if spoils => false,
        Some(Row { shape: Shape::SineCosine, .. }) => false,
        Some(Row { shape: Shape::Matrix(..), .. }) => stays && varying_component(p, to, 0) == 0,
        Some(row) if row.is_macro() => is_temporary && (stays || components.len() == 1),
        _ if op.to::<Sample>().is_some() => is_temporary && stays,
        _ if profile.is_basic_ps_2() => is_temporary && (stays || components.len() == 1),
        _ => is_temporary || !profile.is_ps_2(),
    }
}

/// Whether an instruction may read an operand after it has begun to write some components. A macro
/// does, and so does `cmp` in MojoShader, which takes one component at a time.
pub fn is_read_late(
    p: &dyn Program,
    op: &(dyn Operation + 'static),
    operand: Value,
    written: &[u8],
) -> bool {
    let is_cmp = op.to::<PixelAlu>().is_some_and(|form| form.op == PixelOp::Cmp);
    let is_swizzled = || p.made_by::<Read>(operand).is_some_and(|read| *read.lanes != *written);
    Row::of(op).is_some_and(|row| row.is_macro()) || is_cmp && written.len() > 1 && is_swizzled()
}

/// The variable that an operand is read from, once SSA is left.
pub fn register(p: &dyn Program, operand: Value) -> Option<Var> {
    p.root(p.made_by::<Read>(operand)?.place)
}

/// The components that an operand reads, unless it is a constant, which can be in any.
fn components(p: &dyn Program, value: Value) -> Option<List<u8>> {
    let component = |lane| match lane {
        Lane::Of(source, lane) => {
            Some(register(p, source).map_or(lane, |var| varying_component(p, var, lane)))
        }
        _ => None,
    };
    lanes_of(p, value).into_iter().map(component).collect()
}

/// Whether a value is the first components of a register, in order.
fn is_unswizzled(p: &dyn Program, value: Value) -> bool {
    components(p, value) == Some(all_lanes(p.lanes(value))) && p.lanes(value) > 1
}

/// A scalar in two lanes. Its instruction fills both if it can, which saves a move.
fn doubled(b: &mut Builder<Sm3Ssa>, scalar: Value) -> Value {
    let Some(mut made) = Instruction::of(b.program(), scalar).filter(Instruction::is_lanewise)
    else {
        return pick(b, scalar, &[0, 0], None);
    };
    made.ty = made.ty.scalar.times(2);
    made.operands.iter_mut().for_each(|of| of.value = pick(b, of.value, &[0, 0], None));
    made.emit(b)
}

struct Legalizer(Profile);

impl Edit<Sm3Ssa> for Legalizer {
    fn edit(&mut self, inst: Inst, e: &mut Editor<Sm3Ssa>) {
        let (p, op) = (e.program(), e.op(inst));
        if let Some(Join { parts }) = op.to().cloned() {
            let joined = self.join(e, &parts);
            return e.replace(inst, &[joined]);
        }
        let mut operands = Values::new();
        op.visit(&mut |id| {
            operands.extend(if let Id::Value(value) = id { Some(value) } else { None })
        });
        let is_whole = |value| is_unswizzled(p, value);
        let (row, sample) = (Row::of(op), op.to::<Sample>().cloned());
        if op.to::<Kill>().is_some() && !(is_whole(operands[0]) && port(p, operands[0]).is_none())
            || op.to::<Write>().is_some()
                && self.0.is_ps_2()
                && p.lanes(operands[0]) > 1
                && !is_whole(operands[0])
        {
            operands[0] = self.join(e, &operands);
        } else if row.is_some() || sample.is_some() || op.to::<Test>().is_some() {
            if let Some(sample) = sample {
                self.gather_coordinate(e, &sample, &mut operands);
                self.gather_gradients(e, &sample, &mut operands);
            }
            // These take the port for constants themselves. A matrix's rows must stay where they are.
            let (count, reads_constant) = match row.map(|row| row.shape) {
                Some(Shape::Matrix(..)) => (1, true),
                _ => (
                    operands.len(),
                    e.op(inst).to::<VertexAlu>().is_some_and(|of| of.op == VertexOp::Offset),
                ),
            };
            self.fit_swizzles(e, &mut operands);
            self.fit_ports(e, &mut operands[..count], reads_constant);
        } else {
            return e.keep(self, inst);
        }
        let mut operands = operands.into_iter();
        e.change_operands(inst, &mut |id| {
            if let IdMut::Value(value) = id {
                *value = operands.next().unwrap_or(*value);
            }
        });
        e.put(inst);
    }
}

impl Legalizer {
    fn fits(&self, p: &dyn Program, value: Value, first: u8, lanes: &[u8]) -> bool {
        let Some(components) = components(p, value) else { return true };
        let wanted = (first..4).zip(lanes.iter().map(|&lane| components[usize::from(lane)]));
        self.0.swizzle(wanted).is_some()
    }

    /// Some values in a new register, by as many moves as their swizzles need.
    fn join(&self, b: &mut Builder<Sm3Ssa>, values: &[Value]) -> Value {
        let (mut parts, mut position) = (Values::new(), 0);
        for &value in values {
            let mut left = &all_lanes(b.lanes(value))[..];
            while let Some(count) = (1..=left.len())
                .rev()
                .find(|&count| self.fits(b.program(), value, position, &left[..count]))
            {
                parts.push(pick(b, value, &left[..count], None));
                (left, position) = (&left[count..], position + count as u8);
            }
        }
        b.emit(Join { parts })
    }

    /// A bias or a level goes in the fourth component of the coordinate's register, and a depth to
    /// compare with in the third.
    fn gather_coordinate(&self, b: &mut Builder<Sm3Ssa>, sample: &Sample, operands: &mut [Value]) {
        let (p, coordinate) = (b.program(), sample.coordinate);
        let extra = sample.compare.or(sample.bias).or(sample.lod);
        let source = |value| {
            if let Lane::Of(source, _) = lanes_of(p, value)[0] { Some(source) } else { None }
        };
        let is_beside = |extra| source(extra).is_some() && source(extra) == source(coordinate);
        let is_ready = match self.0.is_ps_2() {
            true => self.is_plain_coordinate(p, coordinate) && extra.is_none(),
            false => extra.is_none_or(is_beside),
        };
        let (count, last) = (b.lanes(coordinate), if sample.compare.is_some() { 2 } else { 3 });
        if is_ready || count > last {
            return;
        }
        // A texture of one row is still sampled in two dimensions.
        let mut parts = Values::new();
        parts.push(if count == 1 { doubled(b, coordinate) } else { coordinate });
        if count.max(2) < last && extra.is_some() {
            let ty = b.emit(scalar::F32);
            parts.push(b.emit(Undef { ty }));
        }
        parts.extend(extra);
        let is_made =
            count == 1 && extra.is_none() && Instruction::of(b.program(), parts[0]).is_some();
        let all = if is_made { parts[0] } else { self.join(b, &parts) };
        operands[1] = pick(b, all, &all_lanes(count), None);
        if extra.is_some() {
            operands[2] = pick(b, all, &[last], None);
        }
    }

    /// `ps_2_a` takes gradients as it takes coordinates.
    fn gather_gradients(&self, b: &mut Builder<Sm3Ssa>, sample: &Sample, operands: &mut [Value]) {
        let (Some(_), true, [.., dx, dy]) = (sample.dx, self.0.is_ps_2(), operands) else { return };
        for gradient in [dx, dy].into_iter().filter(|_| sample.offset.is_none()) {
            if port(b.program(), *gradient).is_some() || !is_unswizzled(b.program(), *gradient) {
                let count = b.lanes(*gradient);
                let all =
                    self.join(b, &Values::from_elem(*gradient, if count == 1 { 2 } else { 1 }));
                *gradient = pick(b, all, &all_lanes(count), None);
            }
        }
    }

    /// Whether a pixel shader of shader model 2 can sample at a value where it is.
    fn is_plain_coordinate(&self, p: &dyn Program, value: Value) -> bool {
        let is_in_reach = match port(p, value) {
            Some(ReadPort::Input(var, _)) => self.0.is_level_9() || !is_colour(p, var),
            other => other.is_none(),
        };
        is_in_reach && is_unswizzled(p, value)
    }

    fn fit_swizzles(&self, b: &mut Builder<Sm3Ssa>, operands: &mut [Value]) {
        for operand in operands {
            if !self.fits(b.program(), *operand, 0, &all_lanes(b.lanes(*operand))) {
                *operand = self.join(b, &[*operand]);
            }
        }
    }

    /// Each port goes to the register that the most operands read, and else to a vector, as its copy takes most room.
    /// `reads_constant` says that the instruction has taken the port for constants itself.
    fn fit_ports(&self, b: &mut Builder<Sm3Ssa>, operands: &mut [Value], reads_constant: bool) {
        let distinct = |value| {
            let lanes = lanes_of(b.program(), value);
            (0..lanes.len()).filter(|&at| !lanes[..at].contains(&lanes[at])).count()
        };
        let mut order: List<_> = (0..operands.len()).collect();
        let ports: Vec<_> = operands.iter().map(|&operand| port(b.program(), operand)).collect();
        let readers = |at: usize| ports.iter().filter(|port| **port == ports[at]).count();
        order.sort_by_key(|&at| std::cmp::Reverse((readers(at), distinct(operands[at]))));
        let mut taken = Vec::<(ReadPort, Value)>::new();
        for at in order {
            let (p, operand) = (b.program(), operands[at]);
            let Some(own) = port(p, operand) else { continue };
            let is_input = |port: &ReadPort| matches!(port, ReadPort::Input(..));
            let rivals: Vec<_> =
                taken.iter().filter(|rival| is_input(&rival.0) == is_input(&own)).collect();
            let reads = match is_input(&own) {
                false if reads_constant => 0,
                false if !self.0.is_model_3() => 2,
                _ => 4,
            };
            let sharers: Values = rivals.iter().map(|rival| rival.1).chain([operand]).collect();
            let has_room = own != ReadPort::Immediates || self.share_a_register(p, &sharers);
            if rivals.iter().all(|rival| rival.0 == own) && rivals.len() < reads && has_room {
                taken.push((own, operand));
            } else {
                operands[at] = self.copy(b, operand);
            }
        }
    }

    fn share_a_register(&self, p: &dyn Program, constants: &[Value]) -> bool {
        let lanes: Vec<_> = constants.iter().map(|&constant| lanes_of(p, constant)).collect();
        let are_splats = lanes.iter().all(|lanes| lanes.iter().all(|lane| *lane == lanes[0]));
        let distinct: rustc_hash::FxHashSet<_> = lanes.iter().flatten().collect();
        lanes.len() == 1 || distinct.len() <= 4 && (are_splats || !self.0.is_basic_ps_2())
    }

    /// A splat takes only one component.
    fn copy(&self, b: &mut Builder<Sm3Ssa>, value: Value) -> Value {
        let lanes = lanes_of(b.program(), value);
        if lanes.iter().any(|lane| *lane != lanes[0]) {
            return self.join(b, &[value]);
        }
        let scalar = pick(b, value, &[0], None);
        let copy = self.join(b, &[scalar]);
        pick(b, copy, &[0; 4][..lanes.len()], None)
    }
}

fn is_colour(p: &dyn Program, var: Var) -> bool {
    let mut decorations =
        p.variable_as::<Varying>(var).into_iter().flat_map(|of| &of.port.decorations);
    decorations.any(|said| matches!(said, Decoration::Semantic(name) if name.starts_with("COLOR")))
}
