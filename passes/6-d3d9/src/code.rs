//! Instructions and operands, as tokens.

/// A file of registers: its name in assembly, and its number in a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct File(pub &'static str, u32);

impl File {
    pub const TEMP: Self = Self("r", 0);
    pub const INPUT: Self = Self("v", 1);
    pub const FLOATS: Self = Self("c", 2);
    pub const ADDRESS: Self = Self("a", 3);
    pub const COORDINATE: Self = Self("t", 3);
    pub const RASTERIZER: Self = Self("", 4);
    pub const VERTEX_COLOUR: Self = Self("oD", 5);
    pub const VERTEX_COORDINATE: Self = Self("oT", 6);
    pub const OUTPUT: Self = Self("o", 6);
    pub const INTEGERS: Self = Self("i", 7);
    pub const TARGET: Self = Self("oC", 8);
    pub const DEPTH: Self = Self("", 9);
    pub const SAMPLER: Self = Self("s", 10);
    pub const BOOLS: Self = Self("b", 14);
    pub const PIXEL: Self = Self("", 17);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register(pub File, pub u32);

impl Register {
    pub const POSITION: Self = Self(File::RASTERIZER, 0);
    pub const FOG: Self = Self(File::RASTERIZER, 1);
    pub const POINT_SIZE: Self = Self(File::RASTERIZER, 2);
    pub const DEPTH: Self = Self(File::DEPTH, 0);
    pub const PIXEL_POSITION: Self = Self(File::PIXEL, 0);
    pub const FACE: Self = Self(File::PIXEL, 1);

    fn token(self) -> u32 {
        let Self(File(_, file), number) = self;
        1 << 31 | (file & 7) << 28 | (file & 0x18) << 8 | number
    }
}

pub const UNSWIZZLED: [u8; 4] = [0, 1, 2, 3];

#[derive(Clone, Copy, Debug)]
pub struct Source {
    pub register: Register,
    /// The component of the address register that is added to its number.
    pub relative: Option<u8>,
    pub swizzle: [u8; 4],
    pub absolute: bool,
    pub negate: bool,
}

impl From<Register> for Source {
    fn from(register: Register) -> Self {
        Self { register, relative: None, swizzle: UNSWIZZLED, absolute: false, negate: false }
    }
}

impl Source {
    fn encode(&self, tokens: &mut Vec<u32>) {
        let swizzle = |lanes: [u8; 4]| {
            lanes.iter().rev().fold(0, |all, &lane| all << 2 | u32::from(lane)) << 16
        };
        let modifier = u32::from(self.negate) + if self.absolute { 11 } else { 0 };
        let is_relative = u32::from(self.relative.is_some());
        tokens.push(
            self.register.token() | is_relative << 13 | swizzle(self.swizzle) | modifier << 24,
        );
        tokens.extend(
            self.relative.map(|lane| Register(File::ADDRESS, 0).token() | swizzle([lane; 4])),
        );
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Destination {
    pub register: Register,
    pub mask: u8,
    pub saturate: bool,
    pub centroid: bool,
    pub partial_precision: bool,
}

impl From<Register> for Destination {
    fn from(register: Register) -> Self {
        Self { register, mask: 15, saturate: false, centroid: false, partial_precision: false }
    }
}

impl Destination {
    fn token(self) -> u32 {
        let modifiers = u32::from(self.saturate)
            | u32::from(self.partial_precision) << 1
            | u32::from(self.centroid) << 2;
        self.register.token() | u32::from(self.mask) << 16 | modifiers << 20
    }
}

/// An instruction, a declaration or a definition.
#[derive(Clone, Debug, Default)]
pub struct Instruction {
    /// Its name in assembly.
    pub name: &'static str,
    /// Its opcode, with any controls from bit 16 up.
    pub token: u32,
    /// How much it counts towards the profile's limit.
    pub slots: u32,
    /// What a declaration says of its register.
    pub usage: Option<u32>,
    pub destination: Option<Destination>,
    pub sources: Vec<Source>,
    /// The four words of a definition.
    pub values: Vec<u32>,
    pub span: nanopass::Span,
}

impl Instruction {
    pub fn new(name: &'static str, token: u32, slots: u32) -> Self {
        Self { name, token, slots, ..Self::default() }
    }

    pub fn declaration(usage: u32, declared: impl Into<Destination>) -> Self {
        Self { usage: Some(1 << 31 | usage), ..Self::new("dcl", 31, 0).to(declared) }
    }

    #[must_use]
    pub fn to(self, destination: impl Into<Destination>) -> Self {
        Self { destination: Some(destination.into()), ..self }
    }

    #[must_use]
    pub fn of(self, sources: impl Into<Vec<Source>>) -> Self {
        Self { sources: sources.into(), ..self }
    }

    pub fn is_texture(&self) -> bool {
        self.name.starts_with("tex")
    }

    pub fn tokens(&self) -> Vec<u32> {
        let mut tokens = vec![self.token];
        tokens.extend(self.usage.into_iter().chain(self.destination.map(Destination::token)));
        self.sources.iter().for_each(|source| source.encode(&mut tokens));
        tokens.extend(&self.values);
        tokens[0] |= (tokens.len() as u32 - 1) << 24;
        tokens
    }
}
