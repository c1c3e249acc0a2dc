//! Statements.

use nanoshade_diagnostics::Span;

use super::{Attribute, ExprId, Item, Variables};

/// A statement.
#[derive(Debug)]
pub struct Stmt {
    /// What it is.
    pub kind: StmtKind,
    /// Its first token after the attributes.
    pub span: Span,
    /// `[unroll]` and the like. A declaration keeps its attributes itself.
    pub attributes: Box<[Attribute]>,
}

/// The kinds of statement.
#[derive(Debug)]
pub enum StmtKind {
    /// `;`
    Empty,
    /// An expression, run for its effects.
    Expr(ExprId),
    /// A declaration, a directive, or a statement that is [`Item::Broken`].
    Item(Box<Item>),
    /// `{ ... }`
    Block(Vec<Stmt>),
    /// `if (condition) then else otherwise`
    If {
        /// The test.
        condition: ExprId,
        /// What runs if it holds.
        then: Box<Stmt>,
        /// What runs if it does not.
        otherwise: Option<Box<Stmt>>,
    },
    /// `while (condition) body`
    While {
        /// The test before each turn.
        condition: Condition,
        /// The body.
        body: Box<Stmt>,
    },
    /// `do body while (condition);`
    DoWhile {
        /// The body.
        body: Box<Stmt>,
        /// The test after each turn.
        condition: ExprId,
    },
    /// `for (init condition; step) body`
    For {
        /// An empty statement, an expression or a declaration.
        init: Box<Stmt>,
        /// The test before each turn.
        condition: Option<Condition>,
        /// What runs after each turn.
        step: Option<ExprId>,
        /// The body.
        body: Box<Stmt>,
    },
    /// `switch (selector) { body }`
    Switch {
        /// The value that picks a label.
        selector: ExprId,
        /// Labels and statements, as written.
        body: Vec<Stmt>,
    },
    /// `case value:`, a statement of its own. Whether it is in a `switch` is not checked.
    Case(ExprId),
    /// `default:`, likewise.
    Default,
    /// `break;`
    Break,
    /// `continue;`
    Continue,
    /// `discard;`
    Discard,
    /// `return;` or `return value;`
    Return(Option<ExprId>),
}

/// The test of a `while` or a `for`.
#[derive(Debug)]
pub enum Condition {
    /// An expression.
    Expr(ExprId),
    /// `bool go = value`: one declarator, which has an initialiser.
    Variable(Box<Variables>),
}
