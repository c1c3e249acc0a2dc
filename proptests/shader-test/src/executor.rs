//! What both dialects do with compiled shaders: check them, load them and bind their resources.

use crate::judges::Judges;
use crate::{Outcome, fail};
use nanoshade_compiler::{Compiled, Options};
use nanoshade_reflect::{Dimension, Image, Reflection, Resource, Scalar, Stage};
use nanoshade_vulkan::{
    Binding, Descriptor, Format, ImageInfo, Numbers, Program, Session, Shape, Stages, View,
};
use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// The largest buffer or image that a file may ask for.
pub const BYTE_LIMIT: usize = 1 << 28;

pub struct Executor<'a> {
    pub session: Session<'a>,
    pub options: &'a Options,
    pub judges: &'a mut Judges,
    pub validated: Option<&'a mut HashSet<u64>>,
}

/// A shader that compiled.
#[derive(Clone)]
pub struct Module {
    pub spirv: Vec<u32>,
    pub interface: Reflection,
}

/// The shaders of one pipeline, on the device.
pub struct Loaded {
    pub program: Program,
    /// In the order of the stages.
    pub interfaces: Vec<Reflection>,
}

impl Module {
    pub fn of(compiled: Compiled) -> Outcome<Self> {
        Ok(Self {
            interface: compiled.reflection.ok_or("the compiler gave no reflection")?,
            spirv: compiled.spirv,
        })
    }
}

impl Executor<'_> {
    /// Takes SPIR-V that the compiler made.
    pub fn accept(&mut self, compiled: Compiled) -> Outcome<Module> {
        self.validate(Module::of(compiled)?)
    }

    /// Validates a module, if that was asked for.
    pub fn validate(&mut self, module: Module) -> Outcome<Module> {
        if let Some(validated) = &mut self.validated {
            let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&module.spirv);
            if !validated.contains(&hash) {
                nanoshade_vulkan::validate(&module.spirv)
                    .map_err(|error| format!("{} shader: {error}", module.interface.stage))?;
                validated.insert(hash);
            }
        }
        Ok(module)
    }

    pub fn load(&mut self, mut modules: Vec<Module>) -> Outcome<Loaded> {
        modules.sort_by_key(|module| flag(module.interface.stage));
        // Past its limit a driver may do anything.
        let most = self.session.device().limits().max_vertex_output_components / 4;
        for variable in modules.iter().flat_map(|module| &module.interface.outputs) {
            if variable.location.is_some_and(|first| first + variable.ty.locations() > most) {
                return fail(format!("`{}` is past the device's {most} locations", variable.name));
            }
        }
        let shaders: Vec<_> =
            modules.iter().map(|of| (flag(of.interface.stage), &*of.spirv)).collect();
        let program = self.session.program(&shaders)?;
        Ok(Loaded {
            program,
            interfaces: modules.into_iter().map(|module| module.interface).collect(),
        })
    }

    /// An image of zeros.
    pub fn image(&mut self, info: ImageInfo) -> Outcome<View> {
        let factors = info.size.iter().chain([&info.samples]);
        zeros(
            factors
                .fold(info.format.size(), |bytes, &factor| bytes.saturating_mul(factor as usize)),
        )?;
        let image = self.session.image(info)?;
        Ok(self.session.view(image))
    }

    /// One texel of `colour`, for an image that a shader declares and a file does not give.
    pub fn stand_in(&mut self, image: &Image, colour: [f64; 4]) -> Outcome<View> {
        let shape = shape(image);
        let layers = if image.dimension == Dimension::Cube { 6 } else { 1 };
        let mut info =
            ImageInfo::new(shape, Format::new(4, 32, numbers(image.scalar)), [1, 1, layers]);
        info.samples = if image.multisampled { 4 } else { 1 };
        let view = self.image(info)?;
        self.session.clear(&view, colour)?;
        Ok(view)
    }
}

impl Loaded {
    pub fn stage(&self, stage: Stage) -> Option<&Reflection> {
        self.interfaces.iter().find(|interface| interface.stage == stage)
    }

    /// The resources of all stages. One that several declare comes once for each.
    pub fn resources(&self) -> impl Iterator<Item = &Resource> {
        self.interfaces.iter().flat_map(|interface| &interface.resources)
    }

    /// A binding for each resource, with what `describe` gives for each of its elements.
    pub fn bind(
        &self,
        mut describe: impl FnMut(&Resource, u32) -> Outcome<Descriptor>,
    ) -> Outcome<Vec<Binding>> {
        let mut bindings = Vec::<Binding>::new();
        for interface in &self.interfaces {
            for resource in &interface.resources {
                let (&Resource { set, binding, .. }, stages) = (resource, flag(interface.stage));
                let at = bindings
                    .iter()
                    .position(|of| (of.set, of.binding) == (set, binding))
                    .unwrap_or_else(|| {
                        bindings.push(Binding { set, binding, stages, descriptors: Vec::new() });
                        bindings.len() - 1
                    });
                bindings[at].stages |= stages;
                for element in bindings[at].descriptors.len() as u32..resource.count.unwrap_or(1) {
                    if element >= 1024 {
                        return fail(format!("`{}` has too many descriptors", resource.name));
                    }
                    bindings[at].descriptors.push(describe(resource, element)?);
                }
            }
        }
        Ok(bindings)
    }
}

fn flag(stage: Stage) -> Stages {
    match stage {
        Stage::Vertex => Stages::VERTEX,
        Stage::TessControl => Stages::TESSELLATION_CONTROL,
        Stage::TessEvaluation => Stages::TESSELLATION_EVALUATION,
        Stage::Geometry => Stages::GEOMETRY,
        Stage::Fragment => Stages::FRAGMENT,
        Stage::Compute => Stages::COMPUTE,
        Stage::Task => Stages::TASK_EXT,
        Stage::Mesh => Stages::MESH_EXT,
        Stage::RayGeneration => Stages::RAYGEN_KHR,
        Stage::Intersection => Stages::INTERSECTION_KHR,
        Stage::AnyHit => Stages::ANY_HIT_KHR,
        Stage::ClosestHit => Stages::CLOSEST_HIT_KHR,
        Stage::Miss => Stages::MISS_KHR,
        Stage::Callable => Stages::CALLABLE_KHR,
    }
}

/// The shape of the view that a shader's image needs.
pub fn shape(image: &Image) -> Shape {
    match (image.dimension, image.arrayed) {
        (Dimension::D1, false) => Shape::TYPE_1D,
        (Dimension::D1, true) => Shape::TYPE_1D_ARRAY,
        (Dimension::D3, _) => Shape::TYPE_3D,
        (Dimension::Cube, false) => Shape::CUBE,
        (Dimension::Cube, true) => Shape::CUBE_ARRAY,
        (_, false) => Shape::TYPE_2D,
        (_, true) => Shape::TYPE_2D_ARRAY,
    }
}

/// What the channels of a format hold, if a shader reads them unchanged as `scalar`.
pub fn numbers(scalar: Scalar) -> Numbers {
    match scalar {
        Scalar::I32 => Numbers::Sint,
        Scalar::U32 | Scalar::Bool => Numbers::Uint,
        _ => Numbers::Float,
    }
}

/// The format of `lanes` scalars as a shader holds them.
pub fn format_of(scalar: Scalar, lanes: usize) -> Format {
    let is_narrow = matches!(scalar, Scalar::Bool | Scalar::I32 | Scalar::U32 | Scalar::F32);
    Format::new(lanes, if is_narrow { 32 } else { 64 }, numbers(scalar))
}

/// That many zeros, if it is a sane number.
pub fn zeros(bytes: usize) -> Outcome<Vec<u8>> {
    if bytes > BYTE_LIMIT {
        return fail(format!("{bytes} bytes are more than the limit of {BYTE_LIMIT}"));
    }
    Ok(vec![0; bytes])
}

/// Checks each texel of `region` of an image with `judge`, which says what is wrong with one.
pub fn probe(
    session: &mut Session,
    view: &View,
    [x, y, layer]: [u32; 3],
    [width, height]: [u32; 2],
    judge: impl Fn(&[u8]) -> Option<String>,
) -> Outcome {
    let origin = [x, y, layer.saturating_add(view.layers.start)];
    let region =
        nanoshade_vulkan::Region { level: view.levels.start, origin, size: [width, height, 1] };
    let (texels, mut last) = (session.read(view.image, region)?, &[][..]);
    for (index, texel) in (0..).zip(texels.chunks_exact(view.format.size())) {
        if let Some(fault) = (texel != last).then(|| judge(texel)).flatten() {
            return fail(format!("at ({}, {}): {fault}", x + index % width, y + index / width));
        }
        last = texel;
    }
    Ok(())
}

/// The text of a failed probe.
pub fn mismatch(expected: &[impl std::fmt::Display], actual: &[impl std::fmt::Display]) -> String {
    fn list(values: &[impl std::fmt::Display]) -> String {
        values.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
    }
    format!("expected ({}), actual ({})", list(expected), list(actual))
}
