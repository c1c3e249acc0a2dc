//! Short shaders from a grammar, with every built-in function, kind of image and stage of both languages.
//!
//! `glsl.grammar` and `hlsl.grammar` have one rule a line, and a line that is indented goes on with the last:
//!
//! ```text
//! F,D 234 x3 double !frag: normalize($T)
//! ```
//!
//! Before the colon are the symbols that the rule is for, and then any of: the widths that it can have, its
//! weight, and what the sketch must or must not be. `a/b` is either. A `leaf` is what is left once a sketch is deep.
//!
//! | after the colon | stands for |
//! | --- | --- |
//! | `$F`, `$F3`, `$Fm` | the symbol `F`, with the rule's width, with 3, or with the rule's second width of 2 to 4 |
//! | `$T` | the rule's own symbol |
//! | `@F` | the symbol `Type` + `F` |
//! | `$[a \| b]` | one of some texts |
//! | `$#8` | a count that goes round at 8 |
//!
//! A rule for `Global.name` is written at `%Global` if the sketch has that name, and so for `Local` and `Extension`.
//!
//! `modern.grammar` adds rules to `glsl.grammar`. Its sketches have seeds of their own.

mod grammar;

use crate::random::Random;
use grammar::{Grammar, Rule};
use std::collections::BTreeMap;
use std::sync::LazyLock;

static GLSL: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(include_str!("glsl.grammar")));
static HLSL: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(include_str!("hlsl.grammar")));
static MODERN: LazyLock<Grammar> = LazyLock::new(|| {
    Grammar::new(concat!(include_str!("glsl.grammar"), include_str!("modern.grammar")))
});

/// A short shader that is well typed and ends. On some inputs it may have undefined behaviour.
#[derive(Clone, Debug)]
pub struct Sketch {
    /// Whether it is HLSL, and not GLSL.
    pub is_hlsl: bool,
    /// Whether it is written for OpenGL, or for Direct3D 9.
    pub is_old: bool,
    /// Whether it is HLSL that is to be read as fxc reads shader model 5.1.
    pub is_for_dxbc: bool,
    /// The file extension of its stage, such as `frag`.
    pub stage: &'static str,
    /// Its source.
    pub text: String,
}

const STAGES: [(u32, &str); 6] =
    [(8, "comp"), (8, "frag"), (3, "vert"), (1, "tesc"), (1, "tese"), (1, "geom")];

/// A sketch has few of these, so that it has much of each.
const THEMES: [&str; 10] =
    ["double", "texture", "image", "subgroup", "memory", "matrix", "math", "bits", "flow", "stage"];

/// The sketch of a seed, which is the same on every machine.
pub fn sketch(seed: u64) -> Sketch {
    let mut random = Random(seed ^ 0x5ce7c4);
    let (stage, is_hlsl) = (random.weighted(&STAGES), random.chance(30));

    let is_old = matches!(stage, "vert" | "frag") && random.chance(if is_hlsl { 50 } else { 15 });
    let mut traits = vec![stage];
    traits.extend(is_old.then_some("old"));
    traits.extend((0..random.between(1, 2)).map(|_| random.pick(&THEMES)));
    let is_for_dxbc = is_hlsl && !is_old && !traits.contains(&"subgroup") && seed.is_multiple_of(2);
    traits.extend(is_for_dxbc.then_some("dxbc"));
    let text = Writer::shader(if is_hlsl { &HLSL } else { &GLSL }, random, traits);
    Sketch { is_hlsl, is_old, is_for_dxbc, stage, text }
}

/// Each stage, with the traits that go with it.
const MODERN_STAGES: [(u32, &[&str]); 13] = [
    (12, &["comp", "group"]),
    (2, &["comp", "group", "cooperative"]),
    (4, &["frag"]),
    (1, &["frag", "interlock"]),
    (1, &["vert"]),
    (1, &["task", "group", "bare"]),
    (2, &["mesh", "group", "bare"]),
    (1, &["rgen", "ray", "bare"]),
    (1, &["rint", "ray", "bare"]),
    (1, &["rahit", "ray", "bare"]),
    (1, &["rchit", "ray", "bare"]),
    (1, &["rmiss", "ray", "bare"]),
    (1, &["rcall", "ray", "bare"]),
];

const MODERN_THEMES: [(u32, &str); 7] = [
    (5, "sized"),
    (2, "bytes"),
    (2, "atomics"),
    (2, "address"),
    (1, "query"),
    (3, "driver"),
    (1, "relaxed"),
];

/// A sketch in GLSL with the extensions of today's Vulkan: sized numbers, buffer references, rays, meshes and the like.
pub fn modern_sketch(seed: u64) -> Sketch {
    let mut random = Random(seed ^ 0x30de54);
    let mut traits = random.weighted(&MODERN_STAGES).to_vec();
    traits.extend(["modern", random.weighted(&MODERN_THEMES)]);
    traits.extend(random.chance(50).then(|| random.pick(&THEMES)));
    let stage = traits[0];
    Sketch {
        is_hlsl: false,
        is_old: false,
        is_for_dxbc: false,
        stage,
        text: Writer::shader(&MODERN, random, traits),
    }
}

struct Writer {
    grammar: &'static Grammar,
    random: Random,
    traits: Vec<&'static str>,
    counts: BTreeMap<u32, u32>,
}

/// The rule that is being written out.
#[derive(Clone, Copy)]
struct Site<'a> {
    symbol: &'a str,
    widths: [u32; 2],
    depth: u32,
}

impl Writer {
    fn shader(grammar: &'static Grammar, random: Random, traits: Vec<&'static str>) -> String {
        let mut writer = Self { grammar, random, traits, counts: BTreeMap::new() };
        let mut text = writer.symbol("Shader", 1, 0) + "\n";
        ["Local", "Global", "Extension"]
            .into_iter()
            .for_each(|kind| writer.declare(kind, &mut text));
        text
    }

    fn symbol(&mut self, symbol: &str, width: u32, depth: u32) -> String {
        let rules = self.grammar.rules(symbol).iter().filter(|rule| rule.fits(width, &self.traits));
        let has_leaves = rules.clone().any(|rule| rule.is_leaf);
        let is_deep = has_leaves && self.random.chance(depth * depth * 15);
        let rules: Vec<(u32, &Rule)> =
            rules.filter(|rule| rule.is_leaf || !is_deep).map(|rule| (rule.weight, rule)).collect();
        assert!(!rules.is_empty(), "no rule for {symbol}{width} in {:?}", self.traits);
        let (rule, second) = (self.random.weighted(&rules), self.random.between(2, 4));
        self.text(
            &rule.text,
            Site {
                symbol,
                widths: [width, second],
                depth: depth + u32::from(has_leaves && !rule.is_leaf),
            },
        )
    }

    fn text(&mut self, mut rest: &str, site: Site) -> String {
        let mut text = String::new();
        while let Some(at) = rest.find(['$', '@']) {
            text += &rest[..at];
            let (is_type, hole) = (rest[at..].starts_with('@'), &rest[at + 1..]);
            let length = if let Some(choices) = hole.strip_prefix('[') {
                let (choices, length) = grammar::choices(choices);
                let choice = self.random.pick(&choices);
                text += &self.text(choice, site);
                length + 1
            } else if let Some(period) =
                hole.strip_prefix('#').and_then(|digit| digit.chars().next()?.to_digit(10))
            {
                let count = self.counts.entry(period).or_default();
                text += &(*count % period).to_string();
                *count += 1;
                2
            } else {
                let (name, length, width) = grammar::hole(hole, site.widths);
                let name = if name == "T" { site.symbol } else { name };
                text += &if is_type {
                    self.symbol(&format!("Type{name}"), width, 0)
                } else {
                    self.symbol(name, width, site.depth)
                };
                length
            };
            rest = &hole[length..];
        }
        text + rest
    }

    /// A declaration may name those above it in the grammar.
    fn declare(&mut self, kind: &str, text: &mut String) {
        let mut declarations = String::new();
        for (symbol, name) in self.grammar.declared(kind).rev() {
            if [&*text, &declarations].iter().any(|text| grammar::has_word(text, name)) {
                let own = self.symbol(symbol, 1, 3);
                declarations =
                    own.lines().map(|line| format!("{line}\n")).collect::<String>() + &declarations;
            }
        }
        *text = text.replace(&format!("%{kind}\n"), &declarations);
    }
}
