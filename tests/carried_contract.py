"""A contract for import-linter: what a kit carries of the engine imports nothing that it leaves behind."""

from importlinter import Contract, ContractCheck, output

from grader.kit.carried import is_carried


class CarriedContract(Contract):
    def check(self, graph, verbose):
        breaches = sorted(
            (module, imported)
            for module in filter(is_carried, graph.modules)
            for imported in graph.find_modules_directly_imported_by(module)
            if not is_carried(imported)
        )
        return ContractCheck(kept=not breaches, metadata={"breaches": breaches})

    def render_broken_contract(self, check):
        for module, imported in check.metadata["breaches"]:
            output.print_error(f"{module} imports {imported}, which grader/kit/carried.py does not list.")
