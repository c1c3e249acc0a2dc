//! Every type that is one of some leaves inside one of some nests.

use super::Language::{self, Glsl, Hlsl};

/// A scalar, with its columns and rows as GLSL counts them.
type Leaf = (&'static str, u32, u32);

const LEAVES: [Leaf; 8] = [
    ("bool", 1, 1),
    ("float", 1, 1),
    ("int", 1, 2),
    ("bool", 1, 3),
    ("float", 1, 4),
    ("float", 2, 3),
    ("float", 3, 2),
    ("bool", 2, 3),
];

#[derive(Clone, Copy, PartialEq)]
enum Layer {
    Array(u32),
    /// An array that is just too long for the lowerings to write out.
    Long,
    /// A float, and then the field `v`.
    Struct,
}

use Layer::*;

/// Innermost first.
const NESTS: [&[Layer]; 7] = [
    &[],
    &[Array(2)],
    &[Array(3), Array(2)],
    &[Long],
    &[Struct],
    &[Struct, Array(2)],
    &[Array(2), Struct],
];

pub struct Type {
    /// Declarations, which end with one of `name`.
    pub declarations: String,
    pub name: String,
    pub scalar: &'static str,
    /// The indices and fields that lead to cell `k` of the leaves, and how many cells there are.
    pub path: String,
    pub cells: u32,
    pub words: u32,
    pub is_aggregate: bool,
    pub is_long: bool,
}

/// The types that a language has.
pub fn all(language: Language) -> Vec<Type> {
    let exists =
        |&(scalar, columns, _): &Leaf| language == Hlsl || columns == 1 || scalar != "bool";
    let pairs = LEAVES.into_iter().filter(exists).flat_map(|leaf| NESTS.map(|nest| (leaf, nest)));
    (0..).zip(pairs).map(|(id, (leaf, nest))| Type::new(language, id, leaf, nest)).collect()
}

fn leaf_name(language: Language, leaf: Leaf) -> String {
    match (language, leaf) {
        (_, (scalar, 1, 1)) => scalar.into(),
        (Hlsl, (scalar, 1, rows)) => format!("{scalar}{rows}"),
        (Hlsl, (scalar, columns, rows)) => format!("{scalar}{columns}x{rows}"),
        (Glsl, ("float", 1, rows)) => format!("vec{rows}"),
        (Glsl, (scalar, 1, rows)) => format!("{}vec{rows}", &scalar[..1]),
        (Glsl, (_, columns, rows)) => format!("mat{columns}x{rows}"),
    }
}

impl Type {
    fn new(language: Language, id: u32, leaf: Leaf, nest: &[Layer]) -> Self {
        let (scalar, columns, rows) = leaf;
        let mut ty = Self {
            declarations: String::new(),
            name: format!("T{id}"),
            scalar,
            path: String::new(),
            cells: 1,
            words: 1,
            is_aggregate: !nest.is_empty(),
            is_long: nest.contains(&Long),
        };
        [rows, columns].into_iter().filter(|&count| count > 1).for_each(|count| ty.repeat(count));
        let (mut base, mut lengths) = (leaf_name(language, leaf), String::new());
        for layer in nest {
            let length = match *layer {
                Array(length) => length,
                Long => 32 / ty.words + 1,
                Struct => {
                    ty.declarations +=
                        &format!("struct S{id} {{ float f; {base} v{lengths}; }};\n");
                    (base, lengths) = (format!("S{id}"), String::new());
                    (ty.path, ty.words) = (format!(".v{}", ty.path), ty.words + 1);
                    continue;
                }
            };
            ty.repeat(length);
            lengths = format!("[{length}]{lengths}");
        }
        ty.declarations += &match language {
            Glsl => format!("#define T{id} {base}{lengths}\n"),
            Hlsl => format!("typedef {base} T{id}{lengths};\n"),
        };
        ty
    }

    fn repeat(&mut self, count: u32) {
        self.path = format!("[k / {} % {count}]{}", self.cells, self.path);
        self.cells *= count;
        self.words *= count;
    }

    /// A statement that runs `body` for each cell `k`, with the path in place of each `@`.
    pub fn each_cell(&self, body: &str) -> String {
        format!(
            "for (int k = 0; k < {}; k++) {{ {} }}\n",
            self.cells,
            body.replace('@', &self.path)
        )
    }
}
