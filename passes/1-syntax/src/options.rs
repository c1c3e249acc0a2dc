//! What a caller chooses.

use nanoshade_diagnostics::Span;

pub(crate) const DESKTOP_VERSIONS: [u32; 13] =
    [110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];
pub(crate) const ES_VERSIONS: [u32; 4] = [100, 300, 310, 320];

/// A source language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    /// GLSL, desktop or ES.
    Glsl,
    /// HLSL.
    Hlsl,
}

/// A version of GLSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    /// Such as 450.
    pub number: u32,
    /// As written, or as the number implies.
    pub profile: Profile,
    /// The number in `#version`, or [`Span::NONE`].
    pub span: Span,
}

/// A profile of GLSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// Desktop GLSL that does not ask for `compatibility`.
    Core,
    /// `compatibility`
    Compatibility,
    /// OpenGL ES.
    Es,
}

impl Version {
    /// The version with this number, as if no `#version` named it, if there is one.
    pub fn new(number: u32, es: bool) -> Option<Self> {
        let (known, profile) = if es {
            (&ES_VERSIONS[..], Profile::Es)
        } else {
            (&DESKTOP_VERSIONS[..], Profile::Core)
        };
        known.contains(&number).then_some(Self { number, profile, span: Span::NONE })
    }

    /// Whether this is at least version `desktop`, or in ES at least version `es`.
    pub fn at_least(self, desktop: u32, es: u32) -> bool {
        self.number >= if self.profile == Profile::Es { es } else { desktop }
    }
}

impl Default for Version {
    /// 1.10, which the specification gives to a shader with no `#version`.
    fn default() -> Self {
        Self { number: 110, profile: Profile::Core, span: Span::NONE }
    }
}

/// The settings of the preprocessor.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Macros as name and value, as `-D` gives them. A name may have parameters: `F(x)`.
    pub defines: &'a [(String, String)],
    /// The GLSL extensions that the compiler has. Each is a macro with the value 1.
    pub extensions: &'a [&'static str],
    /// Those that only desktop GLSL has.
    pub desktop_extensions: &'a [&'static str],
    /// Those that only GLSL ES has.
    pub es_extensions: &'a [&'static str],
    /// Whether the shader is written for OpenGL, so that `VULKAN` is no macro.
    pub opengl: bool,
    /// Whether it becomes SPIR-V for OpenGL, so that `GL_SPIRV` is a macro.
    pub opengl_spirv: bool,
    /// The version of GLSL that has no `#version`.
    pub default_version: Version,
    /// Whether `default_version` overrides `#version` too.
    pub forces_version: bool,
    /// Text that is read after `#version` and `defines`, and before the rest of the file.
    pub preamble: &'a str,
}
