//! Functions and calls. Several results travel in one struct.

use crate::internal::*;
use nanopass::Func;

instruction!(Call, |e, Call { function, arguments, references }| {
    if !references.is_empty() {
        return Err(e.ill_formed("a call passes a place"));
    }
    let (callee, results) = (e.function_id(*function), &e.program.function(*function).results);
    let (ty, mut operands) = (e.result_of(results)?, e.ids(arguments)?);
    operands.insert(0, callee);
    let whole = e.out.value(Code::FunctionCall, ty, &operands);
    if results.len() == 1 {
        return Ok(vec![whole]);
    }
    (0..).zip(results).map(|(index, &ty)| e.ty(ty).map(|ty| e.extract(ty, whole, index))).collect()
});

impl Emitter<'_> {
    /// Writes the entry function, and then each that is called. Gives the first's id.
    pub(crate) fn all_functions(&mut self) -> Result<Id> {
        let (entry, mut next) = (self.function_id(self.program.entry()), 0);
        while let Some((&func, &id)) = self.functions.get_index(next) {
            self.function(func, id)?;
            next += 1;
        }
        Ok(entry)
    }

    fn function_id(&mut self, func: Func) -> Id {
        *self.functions.entry(func).or_insert_with(|| self.out.id())
    }

    fn result_of(&mut self, results: &[TypeId]) -> Result<Id> {
        Ok(match self.types_of(results)?[..] {
            [] => self.out.ty(Code::TypeVoid, &[]),
            [only] => only,
            ref several => self.out.ty(Code::TypeStruct, several),
        })
    }

    fn types_of(&mut self, types: &[TypeId]) -> Result<Ids> {
        types.iter().map(|&ty| self.refuse_handles(ty).and_then(|()| self.ty(ty))).collect()
    }

    /// The operands of an `OpFunction`.
    pub(crate) fn function_start(&mut self, id: Id, result: Id, params: &[Id]) -> [u32; 4] {
        let ty = self.out.ty(Code::TypeFunction, &[&[result], params].concat());
        [result, id, spirv::FunctionControl::NONE.bits(), ty]
    }

    fn function(&mut self, func: Func, id: Id) -> Result<()> {
        const PARAMETER_LIMIT: usize = 255;
        const LOCAL_LIMIT: usize = 524_287;
        let (p, is_entry) = (self.program, func == self.program.entry());
        let (function, label) = (p.function(func), self.out.id());
        let body = p.block(function.body);
        self.span = function.span;
        if body.params.len() > PARAMETER_LIMIT {
            return Err(self.too_large(&format!("{PARAMETER_LIMIT} parameters")));
        } else if function.locals.len() > LOCAL_LIMIT {
            return Err(self.too_large(&format!("{LOCAL_LIMIT} local variables")));
        }
        // Nothing can take what the entry function gives.
        let results = if is_entry { &[][..] } else { &function.results };
        let (result, params) =
            (self.result_of(results)?, self.types_of(&p.types_of(&body.params))?);
        let start = self.function_start(id, result, &params);
        self.out.locals.push(Code::Function, &start, &[]);
        let arguments: Vec<_> = params.iter().map(|_| self.out.id()).collect();
        for (ty, &id) in params.into_iter().zip(&arguments) {
            self.out.locals.push(Code::FunctionParameter, &[ty, id], &[]);
        }
        self.out.locals.push(Code::Label, &[label], &[]);
        self.flow.block = Some(label);
        self.out.credit(function.span);
        if self.options.debug.is_some() && !is_entry {
            self.out.name(id, &function.name);
        }
        let is_ordered = is_entry && self.is_wrapped_in_interlock();
        if is_ordered {
            self.out.effect(Code::BeginInvocationInterlockEXT, &[]);
        }
        self.block(function.body, arguments)?;
        if is_ordered && self.flow.block.is_some() {
            self.out.effect(Code::EndInvocationInterlockEXT, &[]);
        }
        match self.carry(if is_entry { &[] } else { &body.results })?[..] {
            [] => self.terminate(Code::Return, &[]),
            [only] => self.terminate(Code::ReturnValue, &[only]),
            ref several => {
                let whole = self.out.value(Code::CompositeConstruct, result, several);
                self.terminate(Code::ReturnValue, &[whole]);
            }
        }
        self.end_function();
        Ok(())
    }

    /// Whether all of the shader is in an interlock, as it is if the code does not say which part is.
    pub(crate) fn is_wrapped_in_interlock(&self) -> bool {
        !self.survey.begins_interlock && self.header.modes.iter().any(Mode::is_interlock)
    }

    pub(crate) fn end_function(&mut self) {
        self.out.end_function();
        self.lines.end = 0;
    }
}
