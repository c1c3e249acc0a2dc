//! What each profile of Direct3D 9 has room for.

use nanoshade_ir::Stage;

/// A profile of Direct3D 9, or the half of a `level_9` profile that runs on such hardware.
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
    /// `vs_2_a`: `vs_2_0` with flow control on any value.
    Vs2a,
    /// `ps_2_a`: a longer `ps_2_0`, with every swizzle and with gradients.
    Ps2a,
    /// `ps_2_b`: a longer `ps_2_0`.
    Ps2b,
    /// `vs_4_0_level_9_1`, which is like `vs_2_0`.
    Vs91,
    /// `vs_4_0_level_9_3`, which has more registers and nests its loops.
    Vs93,
    /// `ps_4_0_level_9_1`, which is like `ps_2_0`.
    Ps91,
    /// `ps_4_0_level_9_3`, which is like `ps_2_a`.
    Ps93,
}

/// The numbers that tell profiles apart.
#[derive(Clone, Copy)]
pub struct Limits {
    /// The major and minor version in its bytecode. Assembly calls 2.1 `2_x`.
    pub version: (u32, u32),
    /// How many `r` registers it has.
    pub temporaries: u32,
    /// How many `c` registers.
    pub constants: u32,
    /// How many instruction slots. `ps_2_0` has 32 more for textures.
    pub slots: u32,
    /// How deeply its loops nest.
    pub loops: u32,
}

/// The swizzles of `ps_2_0`.
const SWIZZLES: [[u8; 4]; 8] =
    [[0; 4], [1; 4], [2; 4], [3; 4], [0, 1, 2, 3], [1, 2, 0, 3], [2, 0, 1, 3], [3, 2, 1, 0]];

impl Profile {
    /// Every profile whose bytecode is for Direct3D 9 itself.
    pub const ALL: [Self; 7] =
        [Self::Vs2, Self::Vs3, Self::Ps2, Self::Ps3, Self::Vs2a, Self::Ps2a, Self::Ps2b];
    /// Those whose bytecode goes in a container for Direct3D 11, beside that of shader model 4.
    pub const LEVEL_9: [Self; 4] = [Self::Vs91, Self::Vs93, Self::Ps91, Self::Ps93];
    /// The most rounds of a loop.
    pub const ROUNDS: u32 = 255;
    /// The deepest that branches can nest.
    pub const NESTING: u32 = 24;

    #[rustfmt::skip]
    fn row(self) -> (&'static str, Limits) {
        let (name, version, temporaries, constants, slots, loops) = match self {
            Self::Vs2 =>  ("vs_2_0",           (2, 0), 12, 256,    256, 1),
            Self::Vs2a => ("vs_2_a",           (2, 1), 13, 256,    256, 4),
            Self::Vs3 =>  ("vs_3_0",           (3, 0), 32, 256, 32_768, 4),
            Self::Vs91 => ("vs_4_0_level_9_1", (2, 0), 12, 256,    256, 1),
            Self::Vs93 => ("vs_4_0_level_9_3", (2, 1), 32, 256,    256, 4),
            Self::Ps2 =>  ("ps_2_0",           (2, 0), 12,  32,     64, 0),
            Self::Ps2a => ("ps_2_a",           (2, 1), 22,  32,    512, 0),
            Self::Ps2b => ("ps_2_b",           (2, 1), 32,  32,    512, 0),
            Self::Ps3 =>  ("ps_3_0",           (3, 0), 32, 224, 32_768, 4),
            Self::Ps91 => ("ps_4_0_level_9_1", (2, 0), 12,  32,     64, 0),
            Self::Ps93 => ("ps_4_0_level_9_3", (2, 1), 32,  32,    512, 0),
        };
        (name, Limits { version, temporaries, constants, slots, loops })
    }

    /// The profile of a name. Level 9.0 has no feature level of its own, and is taken as 9.1.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.replace("_level_9_0", "_level_9_1");
        Self::ALL.into_iter().chain(Self::LEVEL_9).find(|profile| profile.name() == name)
    }

    /// Its name, such as `ps_2_0`.
    pub fn name(self) -> &'static str {
        self.row().0
    }

    /// What it has room for.
    pub fn limits(self) -> Limits {
        self.row().1
    }

    /// Its stage.
    pub fn stage(self) -> Stage {
        if self.is_pixel() { Stage::Fragment } else { Stage::Vertex }
    }

    /// Whether it is for pixel shaders.
    pub fn is_pixel(self) -> bool {
        self.name().starts_with('p')
    }

    /// Whether it is of shader model 3.
    pub fn is_model_3(self) -> bool {
        matches!(self, Self::Vs3 | Self::Ps3)
    }

    /// Whether it is for pixel shaders of shader model 2. They have no flow control, and only a
    /// move can write their outputs.
    pub fn is_ps_2(self) -> bool {
        self.is_pixel() && !self.is_model_3()
    }

    /// Whether it is for vertex shaders of shader model 2, which cannot saturate.
    pub fn is_vs_2(self) -> bool {
        !self.is_pixel() && !self.is_model_3()
    }

    /// Whether it is one of [`LEVEL_9`](Self::LEVEL_9).
    pub fn is_level_9(self) -> bool {
        Self::LEVEL_9.contains(&self)
    }

    /// Whether its flow control can depend on any value, and not only on uniforms.
    pub fn has_dynamic_flow(self) -> bool {
        self.is_model_3() || self == Self::Vs2a
    }

    /// Whether it has only eight swizzles, no gradients, and three levels of dependent reads.
    pub fn is_basic_ps_2(self) -> bool {
        matches!(self, Self::Ps2 | Self::Ps2b | Self::Ps91)
    }

    /// A swizzle that it has, which puts each of some components at its position.
    pub fn swizzle(self, wanted: impl Iterator<Item = (u8, u8)> + Clone) -> Option<[u8; 4]> {
        let fits = |swizzle: &[u8; 4]| {
            wanted.clone().all(|(position, component)| swizzle[usize::from(position)] == component)
        };
        let any = || {
            let mut swizzle = [wanted.clone().last()?.1; 4];
            wanted.clone().for_each(|(position, from)| swizzle[usize::from(position)] = from);
            Some(swizzle).filter(|_| !self.is_basic_ps_2())
        };
        SWIZZLES[..if self.is_basic_ps_2() { 8 } else { 5 }].iter().copied().find(fits).or_else(any)
    }
}

impl std::fmt::Display for Profile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
