//! The walk over a source program that every lowering shares. It carries forms over by itself, and
//! calls back for those that have a rule.

use super::bundle::Bundles;
use super::translation::{Origin, Translation, in_source, pending};
use crate::field::list;
use crate::ids::{VIRTUAL, raw};
use crate::module::wrong_ir;
use crate::nested::{nested_ids, set_nested_ids};
use crate::rewrites::Kept;
use crate::*;
use std::any::Any;

/// What a walk needs of the pass.
pub(super) trait Rules<'a> {
    fn parts(&mut self) -> (&mut RawBuilder, &mut State<'a>);
    /// Applies the rule with a number, unless that is for another row of the form.
    fn apply(&mut self, rule: usize, form: &dyn Any) -> Option<()>;
    fn parameters(&mut self, source: Func, own: Parameters) -> Parameters;
    fn function(&mut self, body: Block) -> Values;
}

/// How far a walk has come.
pub(super) struct State<'a> {
    pub source: &'a dyn Program,
    /// The source's, at hand without a virtual call.
    pub shape: &'a Shape,
    /// The IR that the rules are for, and the first rule of each of its forms.
    from: &'static IrInfo,
    first_rules: Vec<Option<u8>>,
    /// The form of each rule.
    forms: &'a [&'static FormInfo],
    kept: Kept,
    pub translation: Translation,
    pub bundles: Bundles,
    /// The functions of the target that are not yet defined, each after the one that it comes from.
    undefined: Vec<(Func, Func)>,
    /// What the running rule is lowering.
    pub origin: Option<Origin>,
    /// How many calls are being inlined.
    depth: usize,
}

impl<'a> State<'a> {
    pub fn new(
        source: &'a dyn Program,
        from: &'static IrInfo,
        forms: &'a [&'static FormInfo],
    ) -> Self {
        let mut first_rules = vec![None; from.forms().count()];
        for (rule, position) in
            (0..).zip(forms).filter_map(|(rule, form)| Some((rule, from.position(form.number())?)))
        {
            first_rules[position].get_or_insert(rule);
        }
        let (bundles, undefined, origin, depth) = Default::default();
        Self {
            source,
            shape: source.shape(),
            from,
            first_rules,
            forms,
            kept: Kept::nothing_of(source),
            translation: Translation::new(source),
            bundles,
            undefined,
            origin,
            depth,
        }
    }

    /// The finished program, which remembers what was kept of the source.
    pub fn finish(self, b: RawBuilder, entry: Func) -> Result<Box<dyn Program>> {
        let mut module = b.finish(entry)?;
        module.shape.lineage.kept = Some(self.kept);
        if let Some(provenance) = &mut module.shape.lineage.provenance {
            self.translation.update(provenance);
        }
        Ok(Box::new(module))
    }

    pub fn block(&self, block: Block) -> &'a BlockData {
        &self.shape.blocks[in_source(block)]
    }

    pub fn param_types(&self, block: Block) -> List<TypeId> {
        let params = self.block(block).params.iter();
        list(params.map(|&param| self.translation.ty(self.shape.defs[param.def()].ty)))
    }

    pub fn yielded(&self, block: Block) -> Values {
        list(self.block(block).results.iter().map(|&value| self.translation.value(value)))
    }

    pub fn function_type(&self, func: Func) -> FunctionType {
        let function = self.source.function(func);
        FunctionType {
            params: self.param_types(function.body),
            references: list(
                function
                    .references
                    .iter()
                    .map(|&place| self.translation.ty(self.source.type_at(place))),
            ),
            results: self.translation.types(&function.results),
        }
    }

    pub fn lower_function(&mut self, b: &mut RawBuilder, func: Func) -> Func {
        self.translation.functions[func.index()]
            .unwrap_or_else(|| self.declare_function(b, func, &self.function_type(func)))
    }

    pub fn declare_function(&mut self, b: &mut RawBuilder, func: Func, ty: &FunctionType) -> Func {
        if let Some(known) = self.translation.functions[func.index()] {
            return known;
        }
        let lowered = self.declare_copy(b, func, ty);
        self.translation.functions[func.index()] = Some(lowered);
        lowered
    }

    pub fn declare_copy(&mut self, b: &mut RawBuilder, func: Func, ty: &FunctionType) -> Func {
        let function = self.source.function(func);
        let outer = b.credit(self.shape.cause(Item::Func(func), function.span));
        let lowered =
            b.declare_function(function.name.clone(), &ty.params, &ty.references, &ty.results);
        b.credit(outer);
        self.undefined.push((func, lowered));
        lowered
    }

    /// Notes what the running rule has given for the results of its form.
    pub fn record(&mut self, position: usize, id: Id) {
        if let Some(origin) = self.origin {
            self.translation.record(self.shape, origin, position, id);
        }
    }

    /// The first rule for the form with a number, if it has any.
    #[inline]
    fn rule(&self, b: &mut RawBuilder, number: u32) -> Option<usize> {
        let position = self.from.position(number);
        if position.is_none() {
            b.fail(wrong_ir(self.from.name, self.source.ir_name()).message);
        }
        self.first_rules[position?].map(usize::from)
    }

    /// Carries an instruction over. One with blocks or functions is only stored, and is given back.
    #[inline]
    fn carry(&mut self, b: &mut RawBuilder, inst: Inst) -> Option<store::Node> {
        let (node, form) =
            self.shape.ops.copy_to(self.shape.insts[inst].node, &mut b.module.shape.ops);
        if !self.translation.apply(form) {
            return Some(node);
        }
        // The typing rule of a plain value need not run again.
        let value = self
            .shape
            .result(inst, 0)
            .filter(|&def| !self.shape.defs[def].is_place && self.shape.insts[inst].results == 1);
        match value
            .map(|def| self.translation.ty(self.shape.defs[def].ty))
            .filter(|&ty| raw(ty) & VIRTUAL == 0)
        {
            Some(ty) => self.translation.record(
                self.shape,
                Origin::Inst(inst),
                0,
                b.add_typed(node, ty).into(),
            ),
            None => self.add(b, inst, node),
        }
        None
    }

    /// Adds the stored form that stands for `inst`.
    fn add(&mut self, b: &mut RawBuilder, inst: Inst, node: store::Node) {
        let is_place = self.shape.result(inst, 0).is_some_and(|def| self.shape.defs[def].is_place);
        let added =
            b.add_op(node, is_place).into_iter().flat_map(|added| b.module.shape.results(added));
        for (position, def) in added.enumerate() {
            self.translation.record(self.shape, Origin::Inst(inst), position, def.value().into());
        }
    }
}

/// Relaxes the instruction that has just been added, if it stands for one that was.
#[inline]
fn keep_relaxed(b: &mut RawBuilder, source: &shape::InstData) {
    if source.is_relaxed && b.error().is_none() {
        b.relax(Inst::from_index(b.inst_count() - 1));
    }
}

/// A walk with the rules of one pass.
pub(super) struct Walk<'r, 'a>(pub &'r mut dyn Rules<'a>);

impl Walk<'_, '_> {
    /// Lowers all types and globals, then the functions that the entry reaches. Gives the entry.
    pub fn program(&mut self) -> Func {
        let source = self.0.parts().1.source;
        (0..source.type_count()).for_each(|index| self.lower_type(TypeId::from_index(index)));
        self.lower_variables(source.globals());
        let (b, state) = self.0.parts();
        let entry = state.lower_function(b, source.entry());
        while let (b, state) = self.0.parts()
            && b.error().is_none()
            && let Some((func, lowered)) = state.undefined.pop()
        {
            let function = source.function(func);
            let params = b.define(lowered);
            let references = b.function(lowered).references.clone();
            b.credit(state.shape.cause(Item::Func(func), function.span));
            let (params, references) = self.0.parameters(func, (params, references));
            self.enter(function, &params, &references);
            let results = self.0.function(pending(function.body));
            self.0.parts().0.close(&results);
        }
        entry
    }

    pub fn lower_block(&mut self, block: Block) -> Block {
        let (b, state) = self.0.parts();
        let params = b.open(&state.param_types(block));
        let results = self.splice(block, &params);
        self.0.parts().0.close(&results)
    }

    pub fn splice(&mut self, block: Block, arguments: &[Value]) -> Values {
        let (b, state) = self.0.parts();
        let BlockData { params, insts, .. } = state.block(block);
        state.translation.bind(params, arguments);
        b.reserve(insts.len());
        self.lower_insts(insts);
        self.0.parts().1.yielded(block)
    }

    pub fn inline(&mut self, func: Func, arguments: &[Value], references: &[Place]) -> Values {
        let (b, state) = self.0.parts();
        if state.depth >= limits::NESTING {
            b.fail(format!("calls are nested too deeply: the limit is {}", limits::NESTING));
            return Values::new();
        }
        let function = state.source.function(func);
        state.depth += 1;
        self.enter(function, arguments, references);
        let results = self.splice(function.body, &[]);
        self.0.parts().1.depth -= 1;
        results
    }

    /// Lowers the blocks and functions of a form that are still the source's.
    pub fn lower_nested(&mut self, form: &mut dyn Syntax) {
        let lowered = self.lower_ids(nested_ids(form));
        set_nested_ids(form, &lowered);
    }

    fn lower_ids(&mut self, mut ids: List<Id>) -> List<Id> {
        for id in &mut ids {
            match id {
                Id::Block(block) if *block == pending(*block) => *block = self.lower_block(*block),
                Id::Func(func) if *func == pending(*func) => {
                    let (b, state) = self.0.parts();
                    *func = state.lower_function(b, in_source(*func));
                }
                _ => {}
            }
        }
        ids
    }

    pub fn lower_insts(&mut self, insts: &[Inst]) {
        let (mut b, mut state) = self.0.parts();
        let (shape, outer) = (state.shape, b.cause());
        for &inst in insts {
            if b.error().is_some() {
                break;
            }
            let data = &shape.insts[inst];
            b.credit(shape.cause(Item::Inst(inst), data.span));
            if let Some(rule) = state.rule(b, data.node.form) {
                let count = b.inst_count();
                let applied = self.apply(rule, Origin::Inst(inst), shape.op(inst));
                (b, state) = self.0.parts();
                if applied {
                    // A rule has kept an instruction if it wrote one of that form, and none else outside its blocks.
                    let is_alone =
                        b.inst_count() == count + 1 || data.has_blocks && b.inst_count() > count;
                    let last = || b.module.shape.insts[Inst::from_index(b.inst_count() - 1)].node;
                    state.kept.insts[inst.index()] = is_alone
                        && last().form == data.node.form
                        && b.module.shape.ops.get(last()).mnemonic() == shape.op(inst).mnemonic();
                    if state.kept.insts[inst.index()] {
                        keep_relaxed(b, data);
                    }
                    continue;
                }
            }
            state.kept.insts[inst.index()] = true;
            if let Some(node) = state.carry(b, inst) {
                let nested = nested_ids(b.module.shape.ops.get(node));
                let lowered = self.lower_ids(nested);
                (b, state) = self.0.parts();
                set_nested_ids(b.module.shape.ops.get_mut(node), &lowered);
                state.add(b, inst, node);
            }
            keep_relaxed(b, data);
        }
        b.credit(outer);
    }

    fn lower_type(&mut self, ty: TypeId) {
        let (b, state) = self.0.parts();
        let form = state.shape.type_form(ty);
        if state
            .rule(b, form.info().number())
            .is_some_and(|rule| self.apply(rule, Origin::Type(ty), form))
        {
            return;
        }
        let (b, state) = self.0.parts();
        let mut form = form.boxed();
        state.translation.apply(&mut *form);
        state.translation.record(state.shape, Origin::Type(ty), 0, b.add_type(&*form).into());
    }

    fn lower_variables(&mut self, variables: &[Var]) {
        let outer = self.0.parts().0.cause();
        for &var in variables {
            let (b, state) = self.0.parts();
            let declared = &state.shape.variables[var];
            b.name = declared.name.clone();
            b.credit(state.shape.cause(Item::Var(var), declared.span));
            let (count, info) = (b.var_count(), declared.form.info());
            let applied = state
                .rule(b, info.number())
                .is_some_and(|rule| self.apply(rule, Origin::Var(var), &*declared.form));
            let (b, state) = self.0.parts();
            let added = b.variable(Var::from_index(count)).filter(|_| b.var_count() == count + 1);
            state.kept.variables[var.index()] =
                !applied || added.is_some_and(|form| form.name() == info.name);
            if applied {
                continue;
            }
            let mut form = declared.form.clone();
            state.translation.apply(&mut *form);
            state.translation.record(state.shape, Origin::Var(var), 0, b.add_variable(form).into());
        }
        self.0.parts().0.credit(outer);
    }

    /// Tries each rule for a form from the `first` on, and says whether one took it.
    fn apply(&mut self, first: usize, origin: Origin, form: &dyn Any) -> bool {
        let state = self.0.parts().1;
        let (forms, outer) = (state.forms, state.origin.replace(origin));
        let mut rules =
            (first..forms.len()).filter(|&rule| std::ptr::eq(forms[rule], forms[first]));
        let applied = rules.any(|rule| self.0.apply(rule, form).is_some());
        self.0.parts().1.origin = outer;
        applied
    }

    fn enter(&mut self, function: &Function, arguments: &[Value], references: &[Place]) {
        let state = self.0.parts().1;
        state.translation.bind(&state.block(function.body).params, arguments);
        state.translation.bind(&function.references, references);
        self.lower_variables(&function.locals);
    }
}
