//! Nests of every construct and jump, made from fixed seeds, on the driver and the interpreter.

use crate::*;

/// Writes code that threads one `u32` through all that it does.
struct Generator {
    state: u64,
    names: u32,
    text: String,
}

/// The jumps that may be written.
#[derive(Clone, Copy, Default)]
struct Jumps<'a> {
    can_break: bool,
    /// The counter of the loop that a `continue` would go on with.
    counter: Option<&'a str>,
}

impl Generator {
    fn below(&mut self, bound: u64) -> u64 {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) % bound
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn define(&mut self, form: String) -> String {
        let name = self.name();
        self.text += &format!("{name} = {form}\n");
        name
    }

    /// A block in braces that ends in a `yield` of `others` and its value, or in a jump.
    fn block(&mut self, mut value: String, others: &str, depth: u32, jumps: Jumps) {
        for _ in 0..self.below(3) {
            value = self.statement(&value, depth, jumps);
        }
        let ending = self.below(5);
        self.text += &match (ending, jumps.counter) {
            (0, _) if jumps.can_break => format!("break_with [{value}] }}"),
            (1, Some(counter)) => format!("continue_with [{counter}, {value}] }}"),
            _ => format!("yield {others} {value} }}"),
        };
    }

    fn statement(&mut self, value: &str, depth: u32, jumps: Jumps) -> String {
        let (result, salt) = (self.name(), self.below(8) + 2);
        let scaled = self.define(format!("mul [{value}, %7]"));
        let mixed = self.define(format!("add [{scaled}, %{salt}]"));
        let small = self.define(format!("rem [{mixed}, %5]"));
        match if depth == 0 { 0 } else { self.below(5) } {
            0 => return mixed,
            1 | 2 => {
                let condition = self.define(format!("lt [{small}, %2]"));
                self.text += &format!("{result} = if_phi {condition}, results=[u32] then {{\n");
                // Nothing could follow an `if` whose sides both jump.
                let sides = if self.below(2) == 0 {
                    [jumps, Jumps::default()]
                } else {
                    [Jumps::default(), jumps]
                };
                self.block(mixed, "", depth - 1, sides[0]);
                self.text += " otherwise {\n";
                self.block(value.into(), "", depth - 1, sides[1]);
            }
            3 => {
                let [count, carried, counted, continued] = [(); 4].map(|()| self.name());
                self.text += &format!(
                    "{result} = loop_phi initial=[%0, {mixed}], results=[u32] body({count}: u32, {carried}: u32) {{\n"
                );
                let done = self.define(format!("ge [{count}, {small}]"));
                self.text += &format!("if_phi {done} then {{ break_with [{carried}] }}\n");
                self.block(
                    carried,
                    &count,
                    depth - 1,
                    Jumps { can_break: true, counter: Some(&count) },
                );
                self.text += &format!(" continuing({counted}: u32, {continued}: u32) {{\n");
                let next = self.define(format!("add [{counted}, %1]"));
                self.block(continued, &next, depth - 1, Jumps::default());
            }
            _ => {
                self.text += &format!("{result} = switch_phi {small}, initial=[{mixed}], [\n");
                let default = self.below(4);
                for arm in 0..self.below(4) {
                    let (entered, label) = (self.name(), (arm * 2 + salt) % 5);
                    let labels = match (arm == default, self.below(2)) {
                        (true, 0) => "[], default".into(),
                        (true, _) => format!("[{label}u], default"),
                        (false, _) => format!("[{label}u]"),
                    };
                    self.text += &format!("({labels} body({entered}: u32) {{\n");
                    self.block(entered, "", depth - 1, Jumps { can_break: true, ..jumps });
                    self.text += ")\n";
                }
                self.text += "]";
            }
        }
        self.text += "\n";
        result
    }
}

#[test]
fn nested_control_flow_runs_as_it_is_interpreted() {
    for seed in 0..60 {
        let mut generator = Generator { state: seed, names: 0, text: String::new() };
        let first = generator.statement("%x", 4, Jumps::default());
        let second = generator.statement(&first, 3, Jumps::default());
        kernel::<Ssa>(&format!("{}%result = add [{second}, %0]", generator.text)).agreed(&COUNTING);
    }
}
