//! What fxc refuses and DXC takes. These rules only hold when a shader model is asked for.

use crate::internal::*;
use ast::{Stmt, StmtKind};

/// The most elements that an array has.
const ARRAY_LIMIT: u32 = 65_536;

/// Attributes of a statement that contradict each other.
const RIVALS: [[&str; 2]; 3] = [["branch", "flatten"], ["loop", "unroll"], ["fastopt", "unroll"]];

/// Whether control cannot run off the end of a statement. For fxc it can run on after `discard`.
fn jumps(unit: &ast::Unit, statement: &Stmt) -> bool {
    match &statement.kind {
        StmtKind::Break | StmtKind::Continue | StmtKind::Return(_) => true,
        StmtKind::Block(statements) => statements.iter().any(|inner| jumps(unit, inner)),
        StmtKind::If { condition, then, otherwise } => {
            let is_always = matches!(
                unit[*condition].kind,
                ExprKind::Bool(true) | ExprKind::Int(ast::IntLiteral { value: 1.., .. })
            );
            jumps(unit, then)
                && (is_always || otherwise.as_deref().is_some_and(|other| jumps(unit, other)))
        }
        _ => false,
    }
}

/// Whether a statement may keep control from the end of its function. Any loop or `switch` may.
fn may_return(unit: &ast::Unit, statement: &Stmt) -> bool {
    match &statement.kind {
        StmtKind::Block(statements) => statements.iter().any(|inner| may_return(unit, inner)),
        StmtKind::If { then, otherwise: Some(other), .. }
            if may_return(unit, then) && may_return(unit, other) =>
        {
            true
        }
        StmtKind::If { .. } => jumps(unit, statement),
        StmtKind::Empty | StmtKind::Expr(_) | StmtKind::Item(_) => false,
        _ => true,
    }
}

/// Whether a statement has a way out of the loop that it is in. `break` is one unless `is_nested`.
fn may_leave(statement: &Stmt, is_nested: bool) -> bool {
    match &statement.kind {
        StmtKind::Break => !is_nested,
        StmtKind::Return(_) | StmtKind::Discard => true,
        StmtKind::Block(statements) => statements.iter().any(|inner| may_leave(inner, is_nested)),
        StmtKind::Switch { body, .. } => body.iter().any(|inner| may_leave(inner, true)),
        StmtKind::If { then, otherwise, .. } => {
            [then].into_iter().chain(otherwise).any(|side| may_leave(side, is_nested))
        }
        StmtKind::While { body, .. }
        | StmtKind::For { body, .. }
        | StmtKind::DoWhile { body, .. } => may_leave(body, true),
        _ => false,
    }
}

/// The words that fxc keeps for itself, and that this parser takes as names.
#[rustfmt::skip]
pub const RESERVED: &[&str] = &[
    "auto", "catch", "char", "compile", "const_cast", "delete", "dynamic_cast", "explicit", "friend", "interface",
    "long", "mutable", "new", "pass", "private", "protected", "public", "reinterpret_cast", "short", "signed",
    "sizeof", "static_cast", "technique", "this", "throw", "try", "typename", "virtual",
];

impl Checker<'_> {
    pub fn is_fxc(&self) -> bool {
        self.policy.shader_model.is_some()
    }

    pub fn is_direct3d_9(&self) -> bool {
        self.is_fxc() && self.options.hlsl.shader_model < Some(crate::ShaderModel::Sm4_0)
    }

    /// Whether Direct3D 9's semantics and `half` uniforms are allowed.
    pub(super) fn takes_old_forms(&self) -> bool {
        !(self.is_fxc() || self.follows_dxc())
            || self.is_direct3d_9()
            || self.options.hlsl.backwards_compatible
    }

    /// Reports an error if `holds` is false and fxc's rules apply.
    pub fn for_fxc(&mut self, holds: bool, span: Span, message: &str) -> Checked {
        require!(self, holds || !self.is_fxc(), span, "{message}");
        Ok(())
    }

    pub fn allow_array_length(&mut self, ty: Type, span: Span) -> Checked {
        let mut lengths =
            std::iter::successors(self.types.array(ty), |(element, _)| self.types.array(*element));
        let fits = lengths
            .try_fold(1, |count: u32, (_, length)| count.checked_mul(length.count().unwrap_or(1)));
        self.for_fxc(
            fits.is_some_and(|count| count <= ARRAY_LIMIT),
            span,
            "an array has at most 65,536 elements",
        )
    }

    pub fn allow_attributes(&mut self, attributes: &[ast::Attribute]) -> Checked {
        let mut seen = FxHashSet::default();
        for attribute in attributes.iter().filter(|_| self.is_fxc()).collect::<Vec<_>>() {
            let name = self.text(attribute.path.name);
            require!(self, seen.insert(name), attribute.span, "the attribute `{name}` is repeated");
            if let Some([one, other]) =
                RIVALS.iter().find(|pair| pair.iter().all(|name| seen.contains(name)))
            {
                return fail!(self, attribute.span, "`{one}` conflicts with `{other}`");
            }
        }
        Ok(())
    }

    pub(super) fn allow_globals(&mut self, variables: &ast::Variables) -> Checked {
        let ast::Variables { attributes, ty, .. } = variables;
        let is_plain = attributes.iter().all(|attribute| !attribute.path.scopes.is_empty());
        self.for_fxc(is_plain, ty.ty.span, "a variable takes no attributes")?;
        let is_own = ty.qualifiers.iter().any(|one| {
            matches!(one.kind, ast::QualifierKind::Word(Word::Static | Word::GroupShared))
        });
        let is_half = matches!(ty.ty.kind, ast::TypeKind::Named(path, _) if self.text(path.name).starts_with("half") && self.look_up(path.at).is_none());
        let is_allowed = !is_half || is_own || self.takes_old_forms();
        self.for_fxc(
            is_allowed,
            ty.ty.span,
            "a uniform can only be a `half` with `--backwards-compatible`",
        )
    }

    /// Checks the body of a function that has a result.
    pub fn allow_ending(&mut self, statements: &[Stmt], span: Span) {
        if self.is_fxc() && !statements.iter().any(|statement| may_return(self.unit, statement)) {
            self.defer(span, "not all paths through this function return a value".into());
        }
    }

    /// Checks a loop whose rounds are not counted. `test` yields its condition, if it has one.
    pub fn allow_loop(&mut self, test: Block, body: &Stmt, span: Span) {
        let is_true = |&value| self.b.literal(value) == Some(true.into());
        if self.is_fxc()
            && !self.known.is_dead
            && self.b.block(test).results.iter().all(is_true)
            && !may_leave(body, false)
        {
            self.defer(span, "this loop never ends".into());
        }
    }

    /// Checks the statements after some labels of a `switch`.
    pub fn allow_case(&mut self, statements: &[Stmt], span: Span) -> Checked {
        self.for_fxc(
            statements.iter().any(|statement| jumps(self.unit, statement)),
            span,
            "this case must end with `break` or `return`",
        )
    }

    pub fn allow_division(&mut self, op: Op, ty: Number, divisor: Value, span: Span) -> Checked {
        if !self.is_fxc() || !matches!(op, Op::Div | Op::Rem) || !ty.scalar.is_integer() {
            return Ok(());
        }
        require!(
            self,
            !(ty.narrow && ty.scalar == I32),
            span,
            "a `{}` cannot be divided",
            self.show(ty)
        );
        let is_zero = self.known_lanes(divisor).iter().flatten().any(|lane| lane.bits() == 0);
        self.for_fxc(!is_zero || self.known.is_dead, span, "this divides an integer by zero")
    }

    /// Checks the profile of each `register` of a declaration, and that no two contradict each other.
    pub(super) fn allow_registers(
        &mut self,
        registers: &[(Option<&str>, char, u32, Span)],
    ) -> Checked {
        let mut seen = FxHashMap::default();
        for &(profile, class, number, span) in
            registers.iter().filter(|_| self.is_fxc()).collect::<Vec<_>>()
        {
            let (stage, version) = profile
                .map_or(("ps", ""), |profile| profile.split_once('_').unwrap_or((profile, "")));
            let is_version = matches!(
                version,
                "" | "1_0"
                    | "1_1"
                    | "1_2"
                    | "1_3"
                    | "1_4"
                    | "2_0"
                    | "2_a"
                    | "2_b"
                    | "2_sw"
                    | "3_0"
                    | "3_sw"
                    | "4_0"
                    | "4_1"
                    | "5_0"
                    | "5_1"
            ) || version.starts_with("4_0_level_9_");
            let is_stage = matches!(stage, "vs" | "hs" | "ds" | "gs" | "ps" | "cs" | "fx" | "tx");
            require!(
                self,
                is_stage && is_version,
                span,
                "there is no profile `{}`",
                profile.unwrap_or_default()
            );
            let scope = profile.filter(|&profile| !self.is_for_this_stage(profile));
            require!(
                self,
                *seen.entry((scope, class)).or_insert(number) == number,
                span,
                "this contradicts an earlier `register`"
            );
        }
        Ok(())
    }
}
