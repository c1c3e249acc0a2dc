//! Shrinks programs.
//!
//! An edit proposes variants of one site without regard for the rest of the program. Those that
//! are still valid and print smaller are offered, and sweeps repeat until none is accepted.

mod code;
mod declarations;
mod valid;

use crate::Shader;
use crate::tree::*;
use proptest::strategy::ValueTree;

/// Gives the variants of a numbered site, or `None` past the last site.
type Edit = fn(&Program, usize) -> Option<Vec<Program>>;

const EDITS: [Edit; 8] = [
    code::delete_statements,
    code::simplify_statement,
    declarations::narrow_workgroup,
    code::simplify_expression,
    declarations::simplify_variable,
    declarations::simplify_function,
    declarations::simplify_type,
    declarations::zero_constant,
];

/// Functions, lines, bytes, and words that are not zero. Each accepted edit lowers it.
type Size = [usize; 4];

fn size(shader: &Shader) -> Size {
    let functions = shader.usage.functions.iter().filter(|&&used| used).count();
    let words = shader.storage.iter().chain(&shader.uniform).filter(|&&word| word != 0).count();
    [functions, shader.glsl.lines().count(), shader.glsl.len(), words]
}

/// A shader and the ways to shrink it.
pub struct ShaderTree {
    /// The smallest shader that is known to fail, and the one on trial.
    best: Shader,
    candidate: Option<Shader>,
    edit: usize,
    /// The next site, and the untried variants of the one before it.
    site: usize,
    variants: std::vec::IntoIter<Program>,
    /// Whether this sweep has accepted an edit.
    progressed: bool,
}

impl ShaderTree {
    pub(crate) fn new(program: Program) -> Self {
        let (best, variants) = (Shader::new(program), Vec::new().into_iter());
        Self { best, candidate: None, edit: 0, site: 0, variants, progressed: false }
    }

    fn next_candidate(&mut self) -> Option<Shader> {
        let limit = size(&self.best);
        loop {
            let mut shaders = self.variants.by_ref().filter_map(prepare);
            if let Some(smaller) = shaders.find(|shader| size(shader) < limit) {
                return Some(smaller);
            }
            if self.edit == EDITS.len() && std::mem::take(&mut self.progressed) {
                self.edit = 0;
            }
            match EDITS.get(self.edit)?(&self.best.program, self.site) {
                Some(variants) => {
                    (self.variants, self.site) = (variants.into_iter(), self.site + 1)
                }
                None => (self.edit, self.site) = (self.edit + 1, 0),
            }
        }
    }
}

/// Empties what is no longer used, so that it has no sites, and checks the rest.
fn prepare(mut program: Program) -> Option<Shader> {
    let usage = program.usage();
    let functions = program.functions.iter_mut().zip(&usage.functions);
    functions.filter(|(_, used)| !**used).for_each(|(function, _)| function.body.clear());
    let variables = program.variables.iter_mut().zip(&usage.variables);
    variables.filter(|(_, used)| !**used).for_each(|(variable, _)| variable.initial = None);
    valid::is_valid(&program, &usage).then(|| Shader::new(program))
}

impl ValueTree for ShaderTree {
    type Value = Shader;

    fn current(&self) -> Shader {
        self.candidate.as_ref().unwrap_or(&self.best).clone()
    }

    fn simplify(&mut self) -> bool {
        if let Some(accepted) = self.candidate.take() {
            (self.best, self.variants) = (accepted, Vec::new().into_iter());
            (self.site, self.progressed) = (self.site - 1, true);
        }
        self.candidate = self.next_candidate();
        self.candidate.is_some()
    }

    fn complicate(&mut self) -> bool {
        self.candidate = self.candidate.take().and_then(|_| self.next_candidate());
        self.candidate.is_some()
    }
}

fn edited(program: &Program, edit: impl FnOnce(&mut Program)) -> Program {
    let mut copy = program.clone();
    edit(&mut copy);
    copy
}

/// Visits each expression that is not an operand, and each variable's initial value.
fn each_expression(program: &mut Program, visit: &mut impl FnMut(&mut Expr)) {
    let statements = program.functions.iter_mut().flat_map(|function| &mut function.body);
    statements.for_each(|statement| statement.visit_mut(visit));
    program.variables.iter_mut().flat_map(|variable| &mut variable.initial).for_each(visit);
}

fn each_block(program: &mut Program, visit: &mut impl FnMut(&mut Block)) {
    fn walk(block: &mut Block, visit: &mut impl FnMut(&mut Block)) {
        visit(block);
        block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| walk(inner, visit));
    }
    program.functions.iter_mut().rev().for_each(|function| walk(&mut function.body, visit));
}

/// A part of a value, taken straight from its constructor if it has one.
fn part_of(program: &Program, value: &Expr, at: u32) -> Expr {
    let part = value.clone().part(&program.types, at);
    let by_parts = value.op == Op::Construct
        && (value.ty.is_aggregate() || value.args.iter().all(|arg| arg.ty == part.ty));
    value.args.get(at as usize).filter(|_| by_parts).cloned().unwrap_or(part)
}

/// Constants to try in place of a value: all zeros, and components that all differ.
fn constants(program: &Program, ty: crate::types::Ty) -> [Expr; 2] {
    [0, 1].map(|step| {
        let mut last = 0;
        Expr::constant(&program.types, ty, &mut |_| {
            last += step;
            last
        })
    })
}

#[cfg(test)]
mod tests {
    use crate::{Config, build};

    #[test]
    fn generated_programs_are_valid() {
        for seed in 0..500 {
            let program = build::program(&Config::default(), seed);
            assert!(super::prepare(program).is_some(), "seed {seed}");
        }
    }
}
