//! What a caller chooses.

use nanoshade_ir::{Binding, Stage};
use nanoshade_language_ir::BindingMap;
use nanoshade_syntax::Language;

/// How to translate one shader.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// Its language.
    pub language: Language,
    /// Its stage. Without one, `#pragma shader_stage`, `[shader]` or `[numthreads]` must give it.
    pub stage: Option<Stage>,
    /// The function where it starts.
    pub entry: String,
    /// Macros as name and value, as `-D` gives them.
    pub defines: Vec<(String, String)>,
    /// Text that is read after `#version` and the macros, and before the rest of each file.
    pub preamble: String,
    /// Other values for GLSL's constants, by glslang's names: `MaxDrawBuffers` or `MaxComputeWorkGroupSizeX`.
    pub limits: Vec<(String, i32)>,
    /// Whether HLSL's `&&`, `||` and `?:` skip the side that they do not need.
    pub hlsl_2021: bool,
    /// How HLSL's buffers are laid out.
    pub layout: BufferLayout,
    /// What is added to HLSL's register numbers to give bindings.
    pub shifts: Shifts,
    /// What only GLSL needs.
    pub glsl: Glsl,
    /// What only HLSL needs.
    pub hlsl: Hlsl,
    /// Whose bindings, locations and layout to give.
    pub conventions: Conventions,
    /// How bindings move under [`Conventions::Glslc`].
    pub binding_map: BindingMap,
    /// Whether the application is told the shader's interface, and so learns what the code cannot hold.
    pub is_reflected: bool,
}

impl Options {
    /// The defaults: the entry is `main`, and the source gives the stage.
    pub fn new(language: Language) -> Self {
        Self {
            language,
            stage: None,
            entry: "main".into(),
            defines: Vec::new(),
            preamble: String::new(),
            limits: Vec::new(),
            hlsl_2021: false,
            layout: BufferLayout::default(),
            shifts: Shifts::default(),
            glsl: Glsl::default(),
            hlsl: Hlsl::default(),
            conventions: Conventions::default(),
            binding_map: BindingMap::default(),
            is_reflected: false,
        }
    }

    /// The components of GLSL's constant `name`, which has `defaults` unless `limits` has others.
    pub(crate) fn limit(&self, name: &str, defaults: &[i32]) -> Vec<i32> {
        let name = name.trim_start_matches("gl_");
        let axes = if defaults.len() == 1 { &[""][..] } else { &["X", "Y", "Z"] };
        let component = |(&default, &axis): (&i32, &&str)| {
            let row = self.limits.iter().rfind(|row| row.0.strip_prefix(name) == Some(axis));
            row.map_or(default, |row| row.1)
        };
        defaults.iter().zip(axes).map(component).collect()
    }
}

/// Whose bindings, locations and layout a shader gets where its source leaves them open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Conventions {
    /// This compiler's own, which for HLSL are DXC's.
    #[default]
    Native,
    /// Those of glslc, which assigns nothing unless it is asked to.
    Glslc {
        /// Whether a resource with no binding gets a free one, as with `-fauto-bind-uniforms`.
        auto_bind_uniforms: bool,
    },
    /// Exactly DXC's, with what [`Dxc`] adds: registers of two classes may give one binding, and the
    /// varyings between hull and domain shaders are in alphabetical order.
    Dxc,
}

/// How to read GLSL, and the state of OpenGL that a shader for Vulkan must have built in.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Glsl {
    /// The version of a file with no `#version`, and whether that is ES. By default it is 1.10.
    pub default_version: Option<(u32, bool)>,
    /// Whether `default_version` overrides `#version` too.
    pub forces_version: bool,
    /// Whether the shader expects OpenGL's clip space, origin and separate kinds of binding.
    pub opengl: bool,
    /// Whether the SPIR-V is for OpenGL itself, which has uniforms outside blocks and no descriptor sets.
    pub targets_opengl: bool,
    /// A bit for each clip plane or distance that is enabled. By default all that the shader writes are.
    pub clip_planes: Option<u8>,
    /// How many colour attachments `gl_FragColor` goes to, if more than one.
    pub draw_buffers: u32,
    /// Whether `gl_Color` is `gl_BackColor` on the back of a primitive.
    pub two_sided: bool,
    /// Whether `gl_Color` and `gl_SecondaryColor` are flat, unless the shader says otherwise.
    pub flat_shading: bool,
    /// Whether a linked program may lack the stages that its own stages need.
    pub separable: bool,
    /// Where `shadow2D` and its kin put their result.
    pub depth_mode: DepthMode,
    /// The size of every point, in place of the shader's `gl_PointSize`.
    pub point_size: Option<f32>,
    /// Whether inputs and outputs with no `location` are numbered in order, even though another stage
    /// that is compiled apart must then declare them in the same order.
    pub auto_map_locations: bool,
}

/// How to read HLSL.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hlsl {
    /// Follow fxc for this shader model wherever it differs from DXC. By default what either takes is taken.
    pub shader_model: Option<ShaderModel>,
    /// Whether a shader may write its own copy of a uniform and, under a shader model, use Direct3D 9's semantics.
    pub backwards_compatible: bool,
    /// Whether the target is Direct3D, where a pixel's position already has `w`. The target sets it.
    pub for_direct3d: bool,
    /// Whether matrices are `row_major` until a pragma says otherwise.
    pub row_major: bool,
    /// The descriptor set of resources that name no set or space.
    pub set: u32,
    /// The locations of inputs by semantic, such as `TEXCOORD0`, as the stage before has them.
    pub input_locations: Vec<(String, u32)>,
    /// Whether a branch or a loop with no attribute is `[branch]` or `[loop]`, or else `[flatten]` or `[unroll]`.
    pub keeps_flow: Option<bool>,
    /// Where an effect gives the entry point's `uniform` parameters. Compiling the effect sets it.
    pub effect_call: Option<crate::EffectCall>,
    /// Whether there are types of 16 bits, and `half` and the minimum precisions are those.
    pub has_16_bit_types: bool,
    /// What DXC's flags for Vulkan ask for.
    pub dxc: Dxc,
}

/// What DXC's flags for Vulkan ask for. Those about bindings need [`Conventions::Dxc`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dxc {
    /// What is added to the numbers of a class of registers, in one space or in all. The last that fits wins.
    pub shifts: Vec<(char, Option<u32>, u32)>,
    /// Whether a resource with no register takes a free binding from the shift of its class on.
    pub shifts_free_bindings: bool,
    /// The binding for each class, number and space. If there are any, every resource must have one.
    pub registers: Vec<((char, u32, u32), Binding)>,
    /// The binding of `$Globals`.
    pub globals: Option<Binding>,
    /// The bindings of the heaps of resources, of samplers and of counters.
    pub heaps: [Option<Binding>; 3],
    /// Whether locations follow the alphabetical order of semantics.
    pub sorts_semantics: bool,
    /// Whether a pixel's `SV_Position` has `w`, and not its reciprocal.
    pub has_direct3d_w: bool,
    /// Whether `SV_VertexID` leaves out the draw's first vertex.
    pub subtracts_base_vertex: bool,
    /// Whether `SV_InstanceID` leaves out the draw's first instance.
    pub subtracts_base_instance: bool,
    /// Whether a writable texture that names no format has none.
    pub has_unknown_formats: bool,
    /// Whether raw buffers hold matrices by row.
    pub has_raw_rows: bool,
    /// Whether invocations that part must meet again as soon as they can.
    pub reconverges: bool,
    /// Whether to use Vulkan's memory model.
    pub has_memory_model: bool,
    /// Whether `discard` ends the invocation even if its neighbours still take derivatives.
    pub lacks_demotion: bool,
    /// Whether every operation is `precise`.
    pub is_precise: bool,
    /// Whether dropping components gets no warning.
    pub hides_truncations: bool,
    /// Whether a literal with no suffix is an `int` or a `float`, as from HLSL 202x on.
    pub has_typed_literals: bool,
}

impl Hlsl {
    /// Whether the shader model has spaces of registers, and arrays of resources that code can index freely.
    pub fn has_spaces(&self) -> bool {
        self.shader_model.is_none_or(|model| model >= ShaderModel::Sm5_1)
    }
}

/// A version of Direct3D's rules for shaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ShaderModel {
    /// 2.0, of Direct3D 9.
    Sm2_0,
    /// 3.0, of Direct3D 9.
    Sm3_0,
    /// 4.0, of Direct3D 10.
    Sm4_0,
    /// 4.1, of Direct3D 10.1.
    Sm4_1,
    /// 5.0, of Direct3D 11.
    Sm5_0,
    /// 5.1, of Direct3D 12.
    Sm5_1,
}

impl ShaderModel {
    /// Its major and minor version.
    pub fn version(self) -> (u8, u8) {
        [(2, 0), (3, 0), (4, 0), (4, 1), (5, 0), (5, 1)][self as usize]
    }
}

/// Where the result `r` of comparing depths goes in a `vec4`: OpenGL's `GL_DEPTH_TEXTURE_MODE`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum DepthMode {
    /// `(r, r, r, 1)`
    #[default]
    Luminance,
    /// `(r, r, r, r)`
    Intensity,
    /// `(0, 0, 0, r)`
    Alpha,
    /// `(r, 0, 0, 1)`
    Red,
}

/// The rules that place the members of HLSL's buffers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BufferLayout {
    /// DXC's default: std140 and std430, in which a vector only needs the alignment of one lane.
    #[default]
    Vulkan,
    /// fxc's packing.
    Dx,
    /// std140 and std430 as OpenGL has them.
    Gl,
    /// No padding but that to the size of a scalar.
    Scalar,
}

/// What is added to the register numbers of each class to give bindings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shifts {
    /// Constant buffers.
    pub b: u32,
    /// Samplers.
    pub s: u32,
    /// Textures and other read-only views.
    pub t: u32,
    /// Writable views.
    pub u: u32,
}

impl Shifts {
    /// The shift of the class with this letter, if there is such a class.
    pub fn class_mut(&mut self, letter: char) -> Option<&mut u32> {
        match letter {
            'b' => Some(&mut self.b),
            's' => Some(&mut self.s),
            't' => Some(&mut self.t),
            'u' => Some(&mut self.u),
            _ => None,
        }
    }
}
