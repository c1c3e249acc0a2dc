//! What a caller chooses.

use nanoshade_ir::Stage;
use nanoshade_syntax::Language;

/// How to translate one shader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// Its language.
    pub language: Language,
    /// Its stage. Without one, `#pragma shader_stage`, `[shader]` or `[numthreads]` must give it.
    pub stage: Option<Stage>,
    /// The function where it starts.
    pub entry: String,
    /// Macros as name and value, as `-D` gives them.
    pub defines: Vec<(String, String)>,
    /// Whether HLSL's `&&`, `||` and `?:` skip the side that they do not need.
    pub hlsl_2021: bool,
    /// How HLSL's buffers are laid out.
    pub layout: BufferLayout,
    /// What is added to HLSL's register numbers to give bindings.
    pub shifts: Shifts,
}

impl Options {
    /// The defaults: the entry is `main`, and the source gives the stage.
    pub fn new(language: Language) -> Self {
        Self {
            language,
            stage: None,
            entry: "main".into(),
            defines: Vec::new(),
            hlsl_2021: false,
            layout: BufferLayout::default(),
            shifts: Shifts::default(),
        }
    }
}

/// The rules that place the members of HLSL's buffers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BufferLayout {
    /// DXC's default: std140 and std430, in which a vector only needs the alignment of one lane.
    #[default]
    Vulkan,
    /// fxc's packing.
    Dx,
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
