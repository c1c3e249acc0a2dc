//! Requests to the driver: rays, ray queries, meshes, interlocks, clocks and the ends of a fragment.

use crate::internal::*;
use crate::types::payload_class;

impl Reader<'_> {
    /// Reads an instruction if it is such a request, and gives its results.
    pub fn request(&mut self, instruction: &Instruction) -> Read<Option<Values>> {
        let code = instruction.code;
        if let Some(&op) = QueryOp::ALL.iter().find(|&&op| opcodes::ray_query(op) == code) {
            return self.ray_query(instruction, op).map(Some);
        }
        let is_older = |op| opcodes::nv_driver_call(op) == Some(code);
        let op = match DriverOp::ALL
            .into_iter()
            .find(|&op| opcodes::driver_call(op).is_some_and(|call| call.0 == code) || is_older(op))
        {
            Some(DriverOp::SubgroupClock | DriverOp::DeviceClock) => {
                return self.clock(instruction).map(Some);
            }
            Some(DriverOp::Demote) if self.b.shader_header().demotes => {
                self.b.emit(Discard);
                return Ok(Some(Values::new()));
            }
            Some(op) => op,
            None => return Ok(None),
        };
        let signature = op.signature();
        let operands = self.driver_operands(&instruction.operands, signature.operands)?;
        let mut payload = None;
        if !signature.payloads.is_empty() {
            let id = match is_older(op) {
                true => {
                    self.payload_at(signature.payloads, self.fixed(instruction, operands.len())?)?
                }
                false => instruction.operand(operands.len())?,
            };
            let place = self.place(id)?;
            payload = Some(
                place
                    .as_var()
                    .map_or_else(|| unsupported("a payload that is not a variable"), Ok)?,
            );
        }
        Ok(Some(self.b.emit(DriverCall { op, operands, payload })))
    }

    /// The variable that `SPV_NV_ray_tracing` names by its location.
    fn payload_at(&self, classes: &[PayloadClass], location: u32) -> Read<Id> {
        let is_it = |variable: &&Instruction| {
            let class = variable
                .operands
                .first()
                .and_then(|&class| payload_class(StorageClass::from_u32(class)?));
            class.is_some_and(|class| classes.contains(&class))
                && self.globals.contains_key(&variable.id)
                && self.index.mark((variable.id, None), Mark::Location) == Some(location)
        };
        Ok(expect(self.index.with_code(Code::Variable).find(is_it), "a payload at this location")?
            .id)
    }

    /// Asks for something that has no operands.
    pub fn ask(&mut self, op: DriverOp) -> Values {
        self.b.emit(DriverCall { op, operands: [].into(), payload: None })
    }

    fn driver_operands(&mut self, ids: &[Id], wanted: &[Option<Numeric>]) -> Read<Box<[Value]>> {
        let operand = |(&id, wanted): (&Id, &Option<Numeric>)| {
            let source = self.index.get(id)?;
            if wanted.is_none() && source.code == Code::ConvertUToAccelerationStructureKHR {
                return self
                    .value(source.operand(0)?)
                    .map(|address| self.b.repack(Scalar::U32, address));
            }
            self.value(id)
                .map(|value| wanted.map_or(value, |wanted| self.signed_as(value, wanted.scalar)))
        };
        ids.iter().zip(wanted).map(operand).collect()
    }

    fn clock(&mut self, instruction: &Instruction) -> Read<Values> {
        let op = match self.memory_scope(instruction.operand(0)?)? {
            MemoryScope::Subgroup => DriverOp::SubgroupClock,
            MemoryScope::Device => DriverOp::DeviceClock,
            _ => return invalid("only the subgroup and the device have clocks"),
        };
        let (scalar, words) = (self.numeric(instruction.ty)?.scalar, self.ask(op));
        Ok(self.checked(words)?.into_iter().map(|words| self.b.repack(scalar, words)).collect())
    }

    fn ray_query(&mut self, instruction: &Instruction, op: QueryOp) -> Read<Values> {
        let (signature, query) = (op.signature(), self.place(instruction.operand(0)?)?);
        let operands = self.driver_operands(instruction.from(1), signature.operands)?;
        let committed = signature.is_of_hit && self.fixed(instruction, 1)? != 0;
        let form = RayQuery { op, query, operands, committed, column: None };
        if signature.columns == 1 {
            return Ok(self.b.emit(form));
        }
        let parts = (0..signature.columns)
            .flat_map(|at| self.b.emit(RayQuery { column: Some(at), ..form.clone() }))
            .collect();
        let ty = self.ty(instruction.ty)?;
        Ok(Values::from_slice(&[self.b.emit(Construct { ty, parts })]))
    }

    /// Whether a load is of `HelperInvocation`, and must see a demotion that has come before it.
    pub fn asks_if_helper(&self, load: &Instruction) -> Read<bool> {
        let mark = |mark| Read::Ok(self.index.mark((load.operand(0)?, None), mark));
        Ok(mark(Mark::BuiltIn)? == Some(spirv::BuiltIn::HelperInvocation as u32)
            && (mark(Mark::Volatile)?.is_some()
                || self.memory_operands(load.from(1))?.0.sharing.is_volatile)
            && self.index.has(Code::DemoteToHelperInvocation))
    }

    /// Whether the shader's only way to drop a fragment is to demote it, and nothing asks what became of it. Then
    /// that is a plain discard, which every target has.
    pub fn only_demotes(&self) -> bool {
        use Code::*;
        self.index.has(DemoteToHelperInvocation)
            && ![Kill, TerminateInvocation, IsHelperInvocationEXT, BeginInvocationInterlockEXT]
                .into_iter()
                .any(|code| self.index.has(code))
            && !self.index.with_code(Load).any(|load| self.asks_if_helper(load) == Ok(true))
    }

    /// `OpKill` or `OpTerminateInvocation`. It stays apart from a discard where the shader also demotes.
    pub fn kill(&mut self) {
        if self.index.has(Code::DemoteToHelperInvocation) {
            self.ask(DriverOp::TerminateInvocation);
        } else {
            self.b.emit(Discard);
        }
    }

    pub fn print(&mut self, instruction: &Instruction) -> Read {
        let text =
            Some(self.index.get(instruction.operand(2)?)?).filter(|of| of.code == Code::String);
        let format = expect(text, "a string")?.string(0).0.into();
        let arguments = self.values(instruction.from(3))?[..].into();
        self.b.emit(Print { format, arguments });
        Ok(())
    }
}
