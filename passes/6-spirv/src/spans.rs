//! Where in the source each instruction of a module came from. Unlike `OpLine`s, this leaves the module as it is.

use crate::internal::*;
use rustc_hash::FxHashMap;

const HEADER_WORDS: usize = 5;

/// Each run of code is noted as the word where it starts, and its span.
#[derive(Default)]
pub struct Spans {
    /// Counted from the start of the first function.
    done: Vec<(usize, Span)>,
    /// Counted from the end of the variables of the function that is being written.
    open: Vec<(usize, Span)>,
    pub variables: FxHashMap<Id, Span>,
}

impl Spans {
    pub fn start_run(&mut self, word: usize, span: Span) {
        while self.open.pop_if(|&mut (start, _)| start >= word).is_some() {}
        self.open.push((word, span));
    }

    /// Ends a function that starts at the word `start`, and whose code starts at `code`. It ends in its own span.
    pub fn end_function(&mut self, start: usize, code: usize) {
        self.done.push((start, self.open.last().map_or(Span::NONE, |last| last.1)));
        self.done.extend(self.open.drain(..).map(|(word, span)| (code + word, span)));
    }

    /// The span of each instruction of `module`, whose functions are its last `function_words`.
    pub fn of_each(&self, module: &[u32], function_words: usize) -> Vec<Span> {
        let next = |&word: &usize| {
            Some(word + (module[word] >> 16) as usize).filter(|&next| next < module.len())
        };
        let span = |word: usize| {
            if module[word] & 0xffff == Code::Variable as u32 {
                return self.variables.get(&module[word + 2]).copied();
            }
            let word = word.checked_sub(module.len() - function_words)?;
            Some(self.done[..self.done.partition_point(|&(start, _)| start <= word)].last()?.1)
        };
        std::iter::successors(Some(HEADER_WORDS), next)
            .map(|word| span(word).unwrap_or(Span::NONE))
            .collect()
    }
}
