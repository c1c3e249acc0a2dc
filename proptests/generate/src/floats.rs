//! Generates HLSL that Direct3D 9 can run: it has no bits, buffers or large integers.
//!
//! Every number is small and whole, or a few halves, so each way to compute it gives the same float.

use crate::random::Random;

/// The uniforms that [`function`] reads, at `c0` to `c5`. They may hold any floats.
pub const UNIFORMS: &str = "float4 u[3] : register(c0); float4x3 m : register(c3);";

/// The text of `float4 f()`, with about `size` statements.
pub fn function(seed: u64, size: u32) -> String {
    let body = Writer { random: Random(seed), loops: 0 }.block(size);
    format!(
        "#define WHOLE(x) floor(clamp(x, -4, 4))\n\
         float4 f() {{\n\
         float4 a = WHOLE(u[0]), b = a.wzyx + 1;\n\
         float4 list[3] = {{ a, b, float4(1, 2, -3, 4) }};\n\
         {body}return a + b * 32;\n}}\n"
    )
}

struct Writer {
    random: Random,
    loops: u32,
}

/// In each, `#` is an operand of the same lanes, `@` is a scalar, and `$` is an index.
#[rustfmt::skip]
const OPERATIONS: [&str; 25] = [
    "(# + #)", "(# - #)", "(# * #)", "(# * @ + #)", "(-#)", "abs(#)", "min(#, #)", "max(#, #)",
    "saturate(#)", "sign(#)", "step(#, #)", "(# < # ? # : #)", "(# == # ? # : 0)", "(# != 0 && # >= #)",
    "(@ > @ || @ <= @ ? # : #)", "(!#)", "floor(# * 0.5)", "ceil(# * 0.25)", "trunc(# * 0.5)",
    "(frac(# * 0.25) * 4)", "(lerp(#, #, 0.5) * 2)", "(# + (int)@ / 3)", "(# * ((int)@ % 3))",
    "(# * any(a.xyw > @))", "(# + b[$])",
];

impl Writer {
    fn swizzle(&mut self, lanes: u32, of: u32) -> String {
        (0..lanes).map(|_| self.random.pick(&['x', 'y', 'z', 'w'][..of as usize])).collect()
    }

    fn index(&mut self) -> String {
        match self.random.below(3) {
            0 if self.loops > 0 => format!("i{}", self.random.between(1, self.loops)),
            1 => format!("(int)abs(a.{}) % 3", self.swizzle(1, 4)),
            _ => self.random.below(3).to_string(),
        }
    }

    fn leaf(&mut self, lanes: u32) -> String {
        let swizzle = self.swizzle(lanes, 4);
        match self.random.below(8) {
            0 => format!("WHOLE(u[{}].{swizzle})", self.index()),
            1 => format!("list[{}].{swizzle}", self.index()),
            2 => format!("float4(3, -1, {}, 0).{swizzle}", self.random.below(9)),
            _ => format!("{}.{swizzle}", self.random.pick(&['a', 'b'])),
        }
    }

    fn expression(&mut self, lanes: u32, depth: u32) -> String {
        let Some(less) = depth.checked_sub(1) else { return self.leaf(lanes) };
        let (other, inside) = (self.random.between(2, 4), self.random.between(1, lanes));
        match self.random.below(16) {
            0 => format!(
                "((float{lanes})dot({}, {}))",
                self.expression(other, less),
                self.leaf(other)
            ),
            1 if inside < lanes => {
                format!(
                    "float{lanes}({}, {})",
                    self.expression(inside, less),
                    self.expression(lanes - inside, less)
                )
            }
            2 => format!("mul({}, WHOLE(m)).{}", self.leaf(4), self.swizzle(lanes, 3)),
            3 => format!("cross({}, {}).{}", self.leaf(3), self.leaf(3), self.swizzle(lanes, 3)),
            _ => {
                let pattern = self.random.pick(&OPERATIONS).chars();
                let fill = |letter| {
                    let depth = self.random.between(0, less);
                    match letter {
                        '#' => self.expression(lanes, depth),
                        '@' => self.expression(1, depth),
                        '$' => self.index(),
                        _ => letter.into(),
                    }
                };
                format!("((float{lanes}){})", pattern.map(fill).collect::<String>())
            }
        }
    }

    fn condition(&mut self) -> String {
        format!(
            "{} {} {}",
            self.expression(1, 1),
            self.random.pick(&["<", ">=", "==", "!="]),
            self.leaf(1)
        )
    }

    fn block(&mut self, mut size: u32) -> String {
        let mut text = String::new();
        while size > 0 {
            let own = self.random.between(1, size);
            text += &self.statement(own);
            size -= own;
        }
        text
    }

    fn statement(&mut self, size: u32) -> String {
        let (lanes, kind) = (self.random.between(1, 4), self.random.below(10));
        match (size, kind) {
            (1, 0) if self.loops > 0 => {
                format!("if ({}) {};\n", self.condition(), self.random.pick(&["break", "continue"]))
            }
            (1, 1) => format!("if ({}) return {};\n", self.condition(), self.leaf(4)),
            (1, 2) => format!("list[{}] = {};\n", self.index(), self.leaf(4)),
            (1, _) => {
                let mask =
                    self.random.distinct(4).map(|lane| char::from(b"xyzw"[usize::from(lane)]));
                let (target, value) = (self.random.pick(&['a', 'b']), self.expression(lanes, 2));
                format!(
                    "{target}.{} = clamp({value}, -9, 9);\n",
                    String::from_iter(&mask[..lanes as usize])
                )
            }
            (_, ..3) if self.loops < 2 => {
                let bound = if kind == 0 {
                    format!("min(abs({}), 3)", self.leaf(1))
                } else {
                    (kind + 1).to_string()
                };
                self.loops += 1;
                let (i, body) = (format!("i{}", self.loops), self.block(size - 1));
                self.loops -= 1;
                let hint = self.random.pick(&["", "[loop] "]);
                format!("{{ {hint}for (int {i} = 0; {i} < {bound}; {i}++) {{\n{body}}} }}\n")
            }
            (_, ..7) => {
                let (condition, then) = (self.condition(), self.random.between(1, size - 1));
                format!(
                    "if ({condition}) {{\n{}}} else {{\n{}}}\n",
                    self.block(then),
                    self.block(size - 1 - then)
                )
            }
            _ => self.block(size - 1) + &self.statement(1),
        }
    }
}
