//! Describes what an application must know of a shader to run it.
//!
//! [`reflect`] reads a program whose interface is flat. All pipelines keep its bindings, locations and
//! layout from there on, so one description serves them all.

mod json;
mod read;

mod types;

pub use nanoshade_ir::{COUNTER_BLOCK, DEFAULT_BLOCK, Dimension, Format, Literal, Scalar, Stage};
pub use read::{blocks, reflect};

pub use types::{Member, Type};

use serde::Serialize;

/// A shader's interface. Each list is in the order of declaration.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reflection {
    /// The stage that it is for.
    #[serde(serialize_with = "json::keyword")]
    pub stage: Stage,
    /// The size of the workgroup of a compute, task or mesh shader, with specialisation constants at their defaults.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workgroup_size: Option<[u32; 3]>,
    /// The least and the most invocations that a subgroup may have, if the shader says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subgroup_sizes: Option<[u32; 2]>,
    /// What comes from the stage before, or from vertex buffers.
    pub inputs: Vec<Variable>,
    /// What goes to the next stage, or to render targets.
    pub outputs: Vec<Variable>,
    /// What needs a descriptor.
    pub resources: Vec<Resource>,
    /// The block of push constants.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub push_constants: Option<Block>,
    /// What a stage of ray tracing expects after its handle in the shader binding table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shader_record: Option<Block>,
    /// The constants that a pipeline may set, in the order of their ids.
    pub specialization_constants: Vec<SpecializationConstant>,
}

impl Reflection {
    /// Adds what only the optimised program shows: what is used, and in which registers. A sampler that
    /// brings its own texture becomes the combined descriptors that are used.
    pub fn settle(&mut self, optimized: &dyn nanopass::Program) {
        let mut kept = Vec::<Resource>::new();
        let mut roles = read::roles(optimized);
        for resource in self.resources.drain(..) {
            // One that a user's pass has added stays as it is.
            let Some((role, found)) = roles.next() else {
                kept.push(resource);
                continue;
            };

            let resource = Resource {
                used: found.used,
                registers: found.registers,
                is_counter: role.counts(),
                ..resource
            };
            if role != nanoshade_ir::Role::Companion {
                kept.push(resource);
            } else if resource.used {
                let is_its_own = |sampler: &Resource| {
                    (sampler.set, sampler.binding, &sampler.name)
                        == (resource.set, resource.binding, &resource.name)
                };
                match kept.iter().rposition(is_its_own) {
                    Some(at) if kept[at].kind == ResourceKind::Sampler => kept[at] = resource,
                    last => kept.insert(last.map_or(kept.len(), |at| at + 1), resource),
                }
            }
        }
        self.resources = kept;
    }

    /// Adds what a later description has and this one lacks, which a pass has added.
    pub fn add_what_is_new(&mut self, later: Self) {
        fn add<T, K: PartialEq>(own: &mut Vec<T>, mut later: Vec<T>, key: impl Fn(&T) -> K) {
            later.retain(|one| own.iter().all(|known| key(known) != key(one)));
            own.extend(later);
        }
        let link = |variable: &Variable| {
            (variable.location, variable.component, variable.index, variable.built_in.clone())
        };
        add(&mut self.inputs, later.inputs, link);
        add(&mut self.outputs, later.outputs, link);
        add(&mut self.resources, later.resources, |resource| (resource.set, resource.binding));
        add(&mut self.specialization_constants, later.specialization_constants, |constant| {
            constant.id
        });
        self.push_constants = self.push_constants.take().or(later.push_constants);
    }

    /// The description as indented JSON.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string")
    }
}

/// An input or an output. A struct or a block has one for each of its leaves.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Variable {
    /// Its name, or its path in a struct.
    pub name: String,
    /// Its type. If it is `per_vertex`, this is the type for one vertex.
    #[serde(rename = "type")]
    pub ty: Type,
    /// Its first location, unless it is built in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<u32>,
    /// Its first component within each location.
    #[serde(skip_serializing_if = "json::is_default")]
    pub component: u32,
    /// Its source in dual-source blending.
    #[serde(skip_serializing_if = "json::is_default")]
    pub index: u32,
    /// SPIR-V's name for it, if it is built in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub built_in: Option<String>,
    /// Its HLSL semantic.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub semantic: Option<String>,
    /// Whether each vertex of a patch or a primitive has its own.
    #[serde(skip_serializing_if = "json::is_default")]
    pub per_vertex: bool,
    /// Any of `flat`, `no_perspective`, `centroid`, `sample`, `patch`, `invariant`, `per_primitive` and `relaxed`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub qualifiers: Vec<&'static str>,
}

/// One binding of a descriptor set.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Resource {
    /// The variable's name.
    pub name: String,
    /// Its descriptor set.
    pub set: u32,
    /// Its binding in that set.
    pub binding: u32,
    /// How many descriptors it has, or `None` if the application decides.
    pub count: Option<u32>,
    /// Whether the entry point, or anything that it calls, names it.
    pub used: bool,
    /// The type of its descriptors.
    #[serde(flatten)]
    pub kind: ResourceKind,
    /// The texture unit, image unit or binding point that OpenGL would give it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<u32>,
    /// Under a shader model, the registers that fxc would give it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub registers: Vec<Register>,
    /// Whether it is the counter of the structured buffer that its name starts with.
    #[serde(skip_serializing_if = "json::is_default")]
    pub is_counter: bool,
    /// Any of `read_only`, `write_only`, `coherent`, `volatile`, `restrict` and `heap`. An array over a descriptor
    /// heap has no set or binding, and has `u32::MAX` for its set.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub qualifiers: Vec<String>,
}

/// One of Direct3D's registers. The elements of an array take those after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Register {
    /// `b`, `t`, `s` or `u`.
    pub class: char,
    /// Its number.
    pub number: u32,
}

/// The type of a descriptor. The names are Vulkan's.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ResourceKind {
    /// A buffer that is only read.
    UniformBuffer {
        /// What it holds.
        block: Block,
    },
    /// A buffer that may be written.
    StorageBuffer {
        /// What it holds.
        block: Block,
    },
    /// A sampler with no image.
    Sampler,
    /// A texture with no sampler.
    SampledImage {
        /// Its shape and texels.
        image: Image,
    },
    /// A texture with its sampler.
    CombinedImageSampler {
        /// Its shape and texels.
        image: Image,
    },
    /// An image that may be written.
    StorageImage {
        /// Its shape and texels.
        image: Image,
    },
    /// Texels in a buffer that is only read.
    UniformTexelBuffer {
        /// Its shape and texels.
        image: Image,
    },
    /// Texels in a buffer that may be written.
    StorageTexelBuffer {
        /// Its shape and texels.
        image: Image,
    },
    /// The geometry that rays are traced through.
    AccelerationStructure,
    /// A type that the source gives by its opcode.
    Foreign,
    /// An attachment that is read at the fragment's position.
    InputAttachment {
        /// Its shape and texels.
        image: Image,
        /// Its `input_attachment_index`.
        attachment: u32,
    },
}

impl ResourceKind {
    /// What it holds, if it is a buffer.
    pub fn block(&self) -> Option<&Block> {
        match self {
            ResourceKind::UniformBuffer { block } | ResourceKind::StorageBuffer { block } => {
                Some(block)
            }
            _ => None,
        }
    }
}

/// What a buffer holds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Block {
    /// The name of its type.
    pub name: String,
    /// The bytes up to the end of its last member. An array with no length counts as empty.
    pub size: u32,
    /// Its members. A structured or byte-address buffer has one, which is an array with no length.
    pub members: Vec<Member>,
    /// What the source's initialisers put in it. The application must write these itself.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub initial: Vec<Initial>,
}

/// One scalar of a uniform's initialiser.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Initial {
    /// Where it goes in the block, in bytes.
    pub offset: u32,
    /// Its value.
    #[serde(flatten, serialize_with = "json::typed_literal")]
    pub value: Literal,
}

impl Initial {
    /// The value as a buffer holds it.
    pub fn bytes(&self) -> Vec<u8> {
        self.value
            .words()
            .into_iter()
            .flat_map(u32::to_ne_bytes)
            .take(self.value.scalar().bytes() as usize)
            .collect()
    }
}

/// What a shader expects of an image or a texel buffer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Image {
    /// Its shape.
    #[serde(serialize_with = "json::dimension")]
    pub dimension: Dimension,
    /// What its texels read as.
    #[serde(serialize_with = "json::keyword")]
    pub scalar: Scalar,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether it has samples.
    pub multisampled: bool,
    /// Whether the source declares it for depth comparisons.
    pub depth: bool,
    /// The format of a storage image, if the source gives or implies one.
    #[serde(serialize_with = "json::optional_keyword", skip_serializing_if = "Option::is_none")]
    pub format: Option<Format>,
}

/// A constant that a pipeline may set.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SpecializationConstant {
    /// Its id.
    pub id: u32,
    /// Its name.
    pub name: String,
    /// Its value if it is not set.
    #[serde(flatten, serialize_with = "json::typed_literal")]
    pub default: Literal,
}
