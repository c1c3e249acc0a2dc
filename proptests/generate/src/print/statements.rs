//! Prints statements, one to a line.

use super::*;

impl Printer<'_> {
    fn line(&mut self, text: &str) {
        self.functions.extend(std::iter::repeat_n("  ", self.indent).chain([text, "\n"]));
    }

    fn indented(&mut self, block: &[Stmt]) {
        self.indent += 1;
        block.iter().for_each(|statement| self.statement(statement));
        self.indent -= 1;
    }

    pub(super) fn braced(&mut self, head: &str, block: &[Stmt]) {
        self.line(&format!("{head} {{"));
        self.indented(block);
        self.line("}");
    }

    /// Prints a head and its body, on one line if the body is simple.
    fn headed(&mut self, head: &str, block: &[Stmt]) {
        match self.simple_block(block) {
            Some(body) => self.line(&format!("{head} {body}")),
            None => self.braced(head, block),
        }
    }

    fn simple_block(&mut self, block: &[Stmt]) -> Option<String> {
        match block {
            [] => Some("{}".into()),
            [only] => self.simple(only),
            _ => None,
        }
    }

    /// The text of a statement that declares nothing and has no blocks.
    fn simple(&mut self, statement: &Stmt) -> Option<String> {
        Some(match statement {
            Stmt::Eval(value) => self.expression(value) + ";",
            Stmt::Return(Some(value)) => format!("return {};", self.converted(value)),
            Stmt::Return(None) => "return;".into(),
            Stmt::Break => "break;".into(),
            Stmt::Continue => "continue;".into(),
            Stmt::Discard => "discard;".into(),
            Stmt::Barrier if self.hlsl => "GroupMemoryBarrierWithGroupSync();".into(),
            Stmt::Barrier => "barrier();".into(),
            Stmt::EmitVertex => "EmitVertex();".into(),
            Stmt::EndPrimitive => "EndPrimitive();".into(),
            Stmt::Let(..) | Stmt::If(..) | Stmt::Loop(_) | Stmt::Switch(..) => return None,
        })
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Let(id, value) => self.declaration(*id, value.as_ref()),
            Stmt::If(test, then, otherwise) => {
                let head = format!("if ({})", self.test(test));
                self.headed(&head, then);
                if !otherwise.is_empty() {
                    self.headed("else", otherwise);
                }
            }
            Stmt::Loop(repeated) => self.repetition(repeated),
            Stmt::Switch(selector, cases) => self.switch(selector, cases),
            _ => self.simple(statement).iter().for_each(|text| self.line(text)),
        }
    }

    fn declaration(&mut self, id: usize, value: Option<&Expr>) {
        let name = self.name(id);
        let declared = self.typed(self.program.variables[id].ty, &name);
        match value {
            None => self.line(&format!("{declared};")),
            Some(value) if self.hlsl && value.op.is_lazy() => {
                self.line(&format!("{declared};"));
                self.assign_lazily(&name, value);
            }
            Some(Expr { op: Op::Atomic(operation), args, .. }) if self.hlsl => {
                let args = self.arguments(args);
                self.line(&format!("{declared}; Interlocked{operation}({args}, {name});"));
            }
            Some(value) => {
                let value = self.initialiser(value);
                self.line(&format!("{declared} = {value};"));
            }
        }
    }

    /// A condition, after the statements that HLSL needs to short-circuit it.
    fn test(&mut self, test: &Expr) -> String {
        if !(self.hlsl && test.op.is_lazy()) {
            // A condition converts a scalar, but does not truncate a vector.
            let truncates =
                test.args.first().is_some_and(|from| from.ty.lanes() != test.ty.lanes());
            return if truncates { self.expression(test) } else { self.converted(test) };
        }
        self.temporaries += 1;
        let name = format!("test{}", self.temporaries);
        self.line(&format!("bool {name};"));
        self.assign_lazily(&name, test);
        name
    }

    fn assign_lazily(&mut self, name: &str, value: &Expr) {
        if !value.op.is_lazy() {
            let value = self.expression(value);
            return self.line(&format!("{name} = {value};"));
        }
        let [no, yes] = [0, 1].map(|truth| Expr::number(Bool, truth));
        let arms = match value.op {
            Op::Logic("&&", _) => [&value.args[1], &no],
            Op::Logic(..) => [&yes, &value.args[1]],
            _ => [&value.args[1], &value.args[2]],
        };
        let head = format!("if ({}) {{", self.test(&value.args[0]));
        for (head, arm) in [head.as_str(), "} else {"].into_iter().zip(arms) {
            self.line(head);
            self.indent += 1;
            self.assign_lazily(name, arm);
            self.indent -= 1;
        }
        self.line("}");
    }

    fn repetition(&mut self, Loop { kind, counter, limit, condition, step, body }: &Loop) {
        let i = self.name(*counter);
        // The counter comes last and is dead after the loop, so it may be evaluated either way.
        let test = condition.as_ref().map_or(String::new(), |test| self.operand(test) + " && ");
        if *kind != LoopKind::For {
            self.line(&format!("int {i} = 0;"));
        }
        match kind {
            LoopKind::For => {
                let step = step.iter().map(|step| self.expression(step));
                let steps = list(step.chain([format!("{i}++")]));
                self.headed(&format!("for (int {i} = 0; {test}{i} < {limit}; {steps})"), body);
            }
            LoopKind::While => self.headed(&format!("while ({test}{i}++ < {limit})"), body),
            LoopKind::Do => {
                self.line("do {");
                self.indented(body);
                self.line(&format!("}} while ({test}++{i} < {limit});"));
            }
            LoopKind::Endless => {
                self.line(if limit % 2 == 0 { "for (;;) {" } else { "while (true) {" });
                self.line(&format!("  if (!({test}{i}++ < {limit})) break;"));
                self.indented(body);
                self.line("}");
            }
        }
    }

    fn switch(&mut self, selector: &Expr, cases: &[(Option<u32>, Block)]) {
        let head = format!("switch ({}) {{", self.expression(selector));
        self.line(&head);
        self.indent += 1;
        for (at, (label, body)) in cases.iter().enumerate() {
            let suffix = if selector.ty == UINT { "u" } else { "" };
            let label = label.map_or("default:".into(), |label| format!("case {label}{suffix}:"));
            if body.iter().any(|inner| matches!(inner, Stmt::Let(..) | Stmt::Loop(_))) {
                self.braced(&label, body);
            } else if body.is_empty() && at + 1 == cases.len() {
                self.line(&format!("{label} break;"));
            } else if let Some(first) = body.first().and_then(|first| self.simple(first)) {
                self.line(&format!("{label} {first}"));
                self.indented(&body[1..]);
            } else {
                self.line(&label);
                self.indented(body);
            }
        }
        self.indent -= 1;
        self.line("}");
    }
}
