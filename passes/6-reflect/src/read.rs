//! Reading the description from a program.

use crate::*;
use nanopass::{Key, Program, TypeId, Var};
use nanoshade_ir::{self as ir, BufferKind, Decoration, Direction, Length, Link, Query, Spec};
use std::collections::BTreeMap;

/// Describes a program whose interface is flat.
pub fn reflect(p: &dyn Program) -> Reflection {
    let header = p.shader_header();
    let mut reflection = Reflection {
        stage: header.stage,
        workgroup_size: header.stage.has_workgroups().then(|| header.local_size()),
        subgroup_sizes: header.subgroup_sizes.map(|sizes| [sizes.least, sizes.most]),
        inputs: Vec::new(),
        outputs: Vec::new(),
        resources: Vec::new(),
        push_constants: None,
        shader_record: None,
        specialization_constants: specialization_constants(p, header),
    };
    let used = p.named_variables();
    for &var in p.globals() {
        if let Some((direction, variable)) = variable(p, var) {
            match direction {
                Direction::In => reflection.inputs.push(variable),
                Direction::Out => reflection.outputs.push(variable),
            }
        } else if let Some(buffer) = p.variable_as::<ir::Buffer>(var) {
            let Some(block) = block(p, var) else { continue };
            let (binding, kind) = match buffer.kind {
                BufferKind::Uniform(binding) => (binding, ResourceKind::UniformBuffer { block }),
                BufferKind::Storage(binding) => (binding, ResourceKind::StorageBuffer { block }),
                BufferKind::ShaderRecord => {
                    reflection.shader_record = Some(block);
                    continue;
                }
                BufferKind::PushConstants => {
                    reflection.push_constants = Some(block);
                    continue;
                }
            };
            reflection.resources.push(resource(p, var, binding, kind, &buffer.qualifiers, &used));
        } else if let Some(opaque) = p.variable_as::<ir::Resource>(var) {
            let (binding, kind) = (opaque.binding, opaque_kind(p, opaque));
            reflection.resources.push(resource(p, var, binding, kind, &opaque.qualifiers, &used));
        }
    }
    reflection
}

fn variable(p: &dyn Program, var: Var) -> Option<(Direction, Variable)> {
    let plain = |ty, per_vertex| {
        Some(Variable {
            name: p.name(var).to_string(),
            ty: Type::from(&ir::LaidOut::of(p, ty)?),
            location: None,
            component: 0,
            index: 0,
            built_in: None,
            semantic: None,
            per_vertex,
            qualifiers: Vec::new(),
        })
    };
    if let Some(distances) = p.variable_as::<ir::Distances>(var) {
        let built_in = Some(format!("{:?}Distance", distances.kind));
        let variable = plain(distances.one_vertex(p), distances.per_vertex)?;
        return Some((distances.direction, Variable { built_in, ..variable }));
    }
    if let Some(&ir::PackedDistances { direction, kind, ty, count, per_vertex }) =
        p.variable_as(var)
    {
        let element = Box::new(Type::Scalar { scalar: Scalar::F32 });
        let (whole, ty) =
            (plain(ty, per_vertex)?, Type::Array { length: Some(count), stride: None, element });
        return Some((
            direction,
            Variable { built_in: Some(format!("{kind:?}Distance")), ty, ..whole },
        ));
    }
    let varying = p.variable_as::<ir::Varying>(var)?;
    let mut variable = plain(varying.one_vertex(p), varying.per_vertex)?;
    match varying.port.link {
        Link::Location(location) => variable.location = Some(location),
        Link::BuiltIn(built_in) => variable.built_in = Some(format!("{built_in:?}")),
    }
    for decoration in &varying.port.decorations {
        match decoration {
            Decoration::Component(component) => variable.component = *component,
            Decoration::Index(index) => variable.index = *index,
            Decoration::Semantic(semantic) => variable.semantic = Some(semantic.to_string()),
            Decoration::Spelling(_)
            | Decoration::Aligned
            | Decoration::MinPrecision(_)
            | Decoration::Stream(_)
            | Decoration::Member(..)
            | Decoration::Captured(..) => {}
            Decoration::PerPrimitive => variable.qualifiers.push("per_primitive"),
            Decoration::Relaxed => variable.qualifiers.push("relaxed"),
            Decoration::Flat => variable.qualifiers.push("flat"),
            Decoration::NoPerspective => variable.qualifiers.push("no_perspective"),
            Decoration::Centroid => variable.qualifiers.push("centroid"),
            Decoration::Sample => variable.qualifiers.push("sample"),
            Decoration::Patch => variable.qualifiers.push("patch"),
            Decoration::Invariant => variable.qualifiers.push("invariant"),
        }
    }
    Some((varying.direction, variable))
}

/// What each buffer holds.
pub fn blocks(p: &dyn Program) -> BTreeMap<Var, Block> {
    p.globals().iter().filter_map(|&var| Some((var, block(p, var)?))).collect()
}

fn block(p: &dyn Program, var: Var) -> Option<Block> {
    let layout = p.variable_as::<ir::Buffer>(var)?.layout(p)?;
    let (name, members) = match Type::from(&layout.contents) {
        Type::Struct { name, members } => (name, members),
        ty => {
            let name = p.name(var).to_string();
            let said = ir::qualifiers_of(p, var).into_iter().flatten();
            let min_precision = said.copied().find_map(|said| {
                if let ir::Qualifier::MinPrecision(min_precision) = said {
                    Some(min_precision)
                } else {
                    None
                }
            });
            (name.clone(), vec![Member { name, offset: 0, ty, is_bool: false, min_precision }])
        }
    };
    let loose = (name == ir::DEFAULT_BLOCK).then(|| &p.shader_header().initial);
    let initial = layout.initial.iter().chain(loose.into_iter().flatten());
    let initial = initial.map(|&ir::Initial { offset, value }| Initial { offset, value }).collect();
    Some(Block { name, size: layout.size, members, initial })
}

/// Each resource of a program, after what it is to the object that the source declares.
pub fn roles(p: &dyn Program) -> impl Iterator<Item = (ir::Role, Resource)> {
    let is_pushed = |var| {
        p.variable_as::<ir::Buffer>(var).is_some_and(|of| {
            matches!(of.kind, BufferKind::PushConstants | BufferKind::ShaderRecord)
        })
    };
    let bound = p
        .globals()
        .iter()
        .filter(move |&&var| !is_pushed(var))
        .filter_map(|&var| ir::qualifiers_of(p, var));
    bound
        .map(|all| ir::Claim::first(all).map_or(ir::Role::Own, |claim| claim.role))
        .zip(reflect(p).resources)
}

fn opaque_kind(p: &dyn Program, resource: &ir::Resource) -> ResourceKind {
    let ty = p.innermost(resource.ty);
    let combined = p.type_as::<ir::SampledImage>(ty);
    let Some(declared) = p.type_as::<ir::Image>(combined.map_or(ty, |combined| combined.image))
    else {
        return match () {
            _ if p.type_as::<ir::Sampler>(ty).is_some() => ResourceKind::Sampler,
            _ if p.type_as::<ir::AccelerationStructure>(ty).is_some() => {
                ResourceKind::AccelerationStructure
            }
            _ => ResourceKind::Foreign,
        };
    };
    let &ir::Image { scalar, dimension, arrayed, multisampled, depth, storage } = declared;
    let format = storage.filter(|&format| format != Format::Unknown);
    let image = Image { dimension, scalar, arrayed, multisampled, depth, format };
    match (dimension, storage) {
        (Dimension::Subpass, _) => {
            ResourceKind::InputAttachment { image, attachment: resource.attachment.unwrap_or(0) }
        }
        (Dimension::Buffer, None) => ResourceKind::UniformTexelBuffer { image },
        (Dimension::Buffer, Some(_)) => ResourceKind::StorageTexelBuffer { image },
        (_, Some(_)) => ResourceKind::StorageImage { image },
        (_, None) if combined.is_some() => ResourceKind::CombinedImageSampler { image },
        (_, None) => ResourceKind::SampledImage { image },
    }
}

fn resource(
    p: &dyn Program,
    var: Var,
    ir::Binding { set, binding }: ir::Binding,
    kind: ResourceKind,
    qualifiers: &[ir::Qualifier],
    used: &[bool],
) -> Resource {
    let array = p.type_as::<ir::Descriptors>(p.type_at(var));
    Resource {
        name: p.name(var).to_string(),
        set,
        binding,
        count: array.map_or(Some(1), |array| array.length.count()),
        used: used[var.index()],
        registers: qualifiers
            .iter()
            .filter_map(|said| match *said {
                ir::Qualifier::Register(class, number) => {
                    Some(Register { class: class.letter(), number })
                }
                _ => None,
            })
            .collect(),
        is_counter: false,
        kind,
        unit: qualifiers.iter().find_map(|qualifier| {
            if let ir::Qualifier::Unit(unit) = qualifier { Some(*unit) } else { None }
        }),
        qualifiers: qualifiers.iter().filter_map(word).map(Into::into).collect(),
    }
}

fn word(qualifier: &ir::Qualifier) -> Option<&'static str> {
    Some(match qualifier {
        ir::Qualifier::ReadOnly => "read_only",
        ir::Qualifier::WriteOnly => "write_only",
        ir::Qualifier::Coherent => "coherent",
        ir::Qualifier::Volatile => "volatile",
        ir::Qualifier::Restrict => "restrict",
        ir::Qualifier::Heap(_) => "heap",
        ir::Qualifier::Ordered => "ordered",
        ir::Qualifier::Scope(_)
        | ir::Qualifier::NonPrivate
        | ir::Qualifier::Relaxed
        | ir::Qualifier::Unit(_)
        | ir::Qualifier::Claim(_)
        | ir::Qualifier::Stride(_)
        | ir::Qualifier::Start(_)
        | ir::Qualifier::Space(_)
        | ir::Qualifier::NonUniform
        | ir::Qualifier::MinPrecision(_)
        | ir::Qualifier::Register(..) => return None,
    })
}

/// Those that the header declares, and those in code, in a length or in the workgroup's size.
fn specialization_constants(p: &dyn Program, header: &ir::Header) -> Vec<SpecializationConstant> {
    fn collect(spec: &Spec, found: &mut BTreeMap<u32, SpecializationConstant>) {
        match spec {
            Spec::Literal(_) => {}
            &Spec::Constant(id, ref name, default) => {
                found.insert(id, SpecializationConstant { id, name: name.to_string(), default });
            }
            Spec::Math(_, operands) | Spec::Select(operands) => {
                operands.iter().for_each(|spec| collect(spec, found))
            }
            Spec::Cast(_, operand) => collect(operand, found),
        }
    }
    let mut found = BTreeMap::new();
    header.constants.iter().for_each(|spec| collect(spec, &mut found));
    let sizes = header.modes.iter().flat_map(|mode| match mode {
        ir::Mode::LocalSize(x, y, z) => vec![x, y, z],
        _ => Vec::new(),
    });
    let lengths = (0..p.type_count()).filter_map(|index| p.array(TypeId::from_index(index)));
    let matrices = (0..p.type_count())
        .filter_map(|index| p.type_as::<ir::CooperativeMatrix>(TypeId::from_index(index)));
    let sizes =
        sizes.chain(matrices.flat_map(|matrix| [&matrix.rows, &matrix.columns, &matrix.scope]));
    for length in sizes.chain(lengths.map(|(_, length)| length)) {
        if let Length::Specialized(spec) = length {
            collect(spec, &mut found);
        }
    }
    p.walk_all(&mut |inst| {
        if let Some(ir::Specialized { spec }) = p.op(inst).to() {
            collect(spec, &mut found);
        }
    });
    found.into_values().collect()
}
