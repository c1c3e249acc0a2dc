//! What a caller chooses.

use nanoshade_source::Span;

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
    pub extensions: &'a [&'a str],
    /// The version of GLSL that has no `#version`.
    pub default_version: Version,
}
