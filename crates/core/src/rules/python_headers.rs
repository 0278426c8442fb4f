//! Triton compiles a launcher for its kernels as it runs, which an embedded Python has no headers for.

use crate::diagnose::Scope;
use crate::finding::{Cause, Finding};
use crate::fixes::python_headers;
use crate::text::t;

pub(super) fn check(scope: &Scope) -> Vec<Finding> {
    let environment = scope.environment;
    let triton = scope.package("triton-windows").or(scope.package("triton"));
    let Some(triton) = triton.filter(|_| environment.tools.lacks_headers) else { return Vec::new() };
    let finding = Finding::new(Cause::LibraryMissing, t!("no-python-headers", package = triton.name))
        .severity(scope.error_unless_it_works(triton))
        .culprit(triton)
        .affects(scope.package("sageattention"))
        .evidence([t!("evidence-no-headers", path = environment.path)])
        .evidence(scope.test_evidence(triton))
        .dead_ends([t!("dead-toolkit"), t!("dead-same-build")])
        .fixes(python_headers::add(scope));
    vec![finding]
}
