"""Describes the processor that kernels are compiled for."""

import os

import llvmlite.binding as llvm


def processor() -> tuple[str, str]:
    """Returns LLVM's name and features for it. numba's environment variables can override them."""
    name = os.environ.get("NUMBA_CPU_NAME") or llvm.get_host_cpu_name()
    features = "" if name == "generic" else llvm.get_host_cpu_features().flatten()
    return name, os.environ.get("NUMBA_CPU_FEATURES", features)


def vnni_bits() -> int:
    """Returns the width of the registers in which it can multiply bytes, or 0 if it cannot."""
    features = processor()[1].split(",")
    return 512 if "+avx512vnni" in features else 256 if "+avxvnni" in features else 0


def target_machine() -> llvm.TargetMachine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(*processor(), opt=2, jit=True)
