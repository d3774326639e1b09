//! Compiled closures: every name is a slot in a frame, and a variable's last use moves it.

use crate::{Intrinsic, Method, Name, Span, Value};
use std::sync::Arc;

#[derive(Debug)]
pub struct Function {
    /// The i-th argument arrives in slot i, and a pattern here takes it apart from there.
    pub(crate) parameters: Vec<Binding>,
    pub(crate) body: Expr,
    pub(crate) slots: usize,
    /// If there is one, it is run in place of the body.
    pub(crate) intrinsic: Option<Intrinsic>,
}

impl Function {
    pub fn new(parameters: Vec<Binding>, mut body: Expr, slots: usize) -> Self {
        crate::last_use::mark(&mut body);
        Self { parameters, body, slots, intrinsic: None }
    }

    pub fn of_intrinsic(intrinsic: Intrinsic, span: Span) -> Self {
        let parameters = (0..intrinsic.arity()).map(|slot| Binding { pattern: Pattern::Slot(slot), span }).collect();
        let body = Expr { span, kind: Code::Constant(Value::Unit) };
        Self { parameters, body, slots: intrinsic.arity(), intrinsic: Some(intrinsic) }
    }

    pub fn arity(&self) -> usize {
        self.parameters.len()
    }

    pub fn span(&self) -> Span {
        self.body.span
    }
}

#[derive(Debug)]
pub struct Expr {
    pub span: Span,
    pub kind: Code,
}

/// Chains of operators, links and `else if`s are flat, so that their length costs no stack.
#[derive(Debug)]
pub enum Code {
    Constant(Value),
    Me,
    Place(Place),
    Build(Constructor, Vec<Expr>),
    /// `names` is sorted, and each field carries its position there.
    Record {
        names: Arc<[Name]>,
        fields: Vec<(usize, Expr)>,
        base: Option<Box<Expr>>,
    },
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Operators(Box<Expr>, Vec<(Operator, Expr)>),
    /// The links' arguments are evaluated first, so that `xs.push(xs.len())` reads before it writes.
    Chain {
        arguments: Vec<Expr>,
        head: Box<Expr>,
        links: Vec<(Span, Link)>,
    },
    If(Vec<(Expr, Expr)>, Box<Expr>),
    Match(Box<Expr>, Vec<Arm>),
    Block(Vec<(Binding, Expr)>, Box<Expr>),
    Call(Arc<Function>, Vec<Expr>),
}

#[derive(Debug)]
pub enum Constructor {
    Tuple,
    List,
    Set,
    Dict,
    Tag(Name),
}

/// A variable, or a field within one.
#[derive(Debug)]
pub struct Place {
    pub slot: usize,
    pub path: Vec<Key>,
    pub is_last_use: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Key {
    Position(usize),
    Field(Name),
}

impl std::fmt::Display for Key {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Position(position) => write!(out, "{position}"),
            Self::Field(name) => out.write_str(name),
        }
    }
}

#[derive(Debug)]
pub enum Link {
    Field(Key),
    Index,
    Method { method: Method, arguments: usize, closure: Option<Box<Closure>> },
}

/// A closure inside a function. It shares that function's frame, and owns the slots from `first_slot` on.
#[derive(Debug)]
pub struct Closure {
    pub parameters: Vec<Binding>,
    pub body: Expr,
    pub first_slot: usize,
}

#[derive(Debug)]
pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Expr,
}

/// A pattern that has to match.
#[derive(Debug)]
pub struct Binding {
    pub pattern: Pattern,
    pub span: Span,
}

#[derive(Debug)]
pub enum Pattern {
    Any,
    Slot(usize),
    Literal(Value),
    Tuple(Vec<Pattern>),
    Tag(Name, Vec<Pattern>),
    Record { fields: Vec<(Name, Pattern)>, is_open: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Range,
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Min,
    Max,
}
