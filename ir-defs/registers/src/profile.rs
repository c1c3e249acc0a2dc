//! What each profile of Direct3D 9 has room for.

use nanoshade_ir::Stage;

/// A profile of Direct3D 9.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Profile {
    /// `vs_2_0`: flow control only on uniforms.
    Vs2,
    /// `vs_3_0`
    #[default]
    Vs3,
    /// `ps_2_0`: no flow control, and few swizzles.
    Ps2,
    /// `ps_3_0`
    Ps3,
}

/// The swizzles of `ps_2_0`.
const SWIZZLES: [[u8; 4]; 8] =
    [[0; 4], [1; 4], [2; 4], [3; 4], [0, 1, 2, 3], [1, 2, 0, 3], [2, 0, 1, 3], [3, 2, 1, 0]];

impl Profile {
    /// Every profile.
    pub const ALL: [Self; 4] = [Self::Vs2, Self::Vs3, Self::Ps2, Self::Ps3];
    /// The most rounds of a loop.
    pub const ROUNDS: u32 = 255;
    /// The deepest that branches can nest.
    pub const NESTING: u32 = 24;

    /// Its name, such as `ps_2_0`.
    pub fn name(self) -> &'static str {
        ["vs_2_0", "vs_3_0", "ps_2_0", "ps_3_0"][self as usize]
    }

    /// Its stage.
    pub fn stage(self) -> Stage {
        if self.is_pixel() { Stage::Fragment } else { Stage::Vertex }
    }

    /// Whether it is for pixel shaders.
    pub fn is_pixel(self) -> bool {
        matches!(self, Self::Ps2 | Self::Ps3)
    }

    /// Whether it is of shader model 3, whose flow control can depend on any value.
    pub fn is_model_3(self) -> bool {
        matches!(self, Self::Vs3 | Self::Ps3)
    }

    /// A swizzle that it has, which puts each of some components at its position.
    pub fn swizzle(self, wanted: impl Iterator<Item = (u8, u8)> + Clone) -> Option<[u8; 4]> {
        let fits = |swizzle: &[u8; 4]| {
            wanted.clone().all(|(position, component)| swizzle[usize::from(position)] == component)
        };
        let any = || {
            let mut swizzle = [wanted.clone().last()?.1; 4];
            wanted.clone().for_each(|(position, from)| swizzle[usize::from(position)] = from);
            Some(swizzle).filter(|_| self != Self::Ps2)
        };
        SWIZZLES[..if self == Self::Ps2 { 8 } else { 5 }].iter().copied().find(fits).or_else(any)
    }
}

impl std::fmt::Display for Profile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
