//! Libraries that are opened by name as a program runs, and that no header lists. The knowledge base names them.

use std::io::Read;
use std::ops::Range;

use cudamedic_core::kb::{self, Opens};
use cudamedic_core::snapshot::Package;
use cudamedic_system::files;
use regex::bytes::Regex;

use super::context::Context;
use super::disk::{Located, name_of};
use super::process::{ModuleId, Outcome, Process};

/// Lets each module from `first` on open its libraries, and those open theirs.
pub fn open_libraries(process: &mut Process, first: ModuleId) {
    let mut opener = first;
    while opener < process.modules.len() {
        open_its_libraries(process, opener);
        opener += 1;
    }
}

/// The same for some modules that were loaded earlier.
pub fn open_libraries_of(process: &mut Process, openers: Range<ModuleId>) {
    let opened = process.modules.len();
    openers.for_each(|opener| open_its_libraries(process, opener));
    open_libraries(process, opened);
}

fn open_its_libraries(process: &mut Process, opener: ModuleId) {
    let file = process.modules[opener].file.clone();
    for name in opened_by(process.context, &file) {
        let link = process.open(opener, name);
        // The file outranks the table: a build that does not hold the name does not ask for it.
        if !matches!(link.outcome, Outcome::Missing) || mentions(&file, name) {
            let links = &mut process.modules[opener].links;
            if links.iter().all(|linked| linked.name != name) {
                links.push(link);
            }
        }
    }
}

fn opened_by(context: &Context, file: &Located) -> Vec<&'static str> {
    let owner = context.owner(file);
    let cuda = owner.map(|owner| context.package(owner)).and_then(Package::cuda).map(|cuda| cuda.major());
    let of_package = owner.and_then(|owner| context.known(owner)).map(|known| &known.loading.opens);
    let of_library = kb::cuda_library(file.name()).map(|library| &library.opens);
    let applies = |opens: &&Opens| {
        (opens.is_by(file.name()) || opens.is_by(name_of(&file.real))) && (opens.cuda.is_none() || opens.cuda == cuda)
    };
    let names = of_package.into_iter().chain(of_library).flatten().filter(applies).flat_map(|opens| &opens.names);
    names.map(String::as_str).filter(|name| name.ends_with(".dll") == context.disk.windows).collect()
}

/// Whether a file holds a library's name as a C string. cuDNN adds the version after `.so` as it runs.
fn mentions(file: &Located, name: &str) -> bool {
    const BLOCK: u64 = 1 << 20;
    let (stem, version) = name.find(".so.").map_or((name, ""), |at| name.split_at(at + ".so".len()));
    let pattern = format!(r"{}({})?\x00", regex::escape(stem), regex::escape(version));
    let (Ok(pattern), Ok(file)) = (Regex::new(&pattern), files::Reader::open(&file.real)) else { return false };
    let mut window = Vec::new();
    while (&file).take(BLOCK).read_to_end(&mut window).is_ok_and(|read| read > 0) {
        if pattern.is_match(&window) {
            return true;
        }
        window.drain(..window.len().saturating_sub(name.len()));
    }
    false
}
