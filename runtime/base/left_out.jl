# The names that Julia has and this library leaves out, so that an error can say which it is.

is_left_out(name::Symbol, scope) =
    String(name) in split(scope isa Module && nameof(scope) === :Profile ? profile_left_out() : base_left_out())

# From Base, its modules, Random, Printf, Libdl and the REPL.
base_left_out() = """
    code_llvm code_native code_warntype methodswith subtypes supertypes varinfo versioninfo
    AbstractDisplay AbstractIrrational AbstractMatch AbstractPattern AbstractRNG AbstractSlices
    AbstractVecOrMat Atomic AtomicMemory AtomicMemoryRef BigFloat BigInt BitSet Broadcast
    BundledLazyLibraryPath CanonicalIndexError CapturedException Checked Cmd ColumnSlices ComplexF16
    ConcurrencyViolationError Condition Core Cwstring DEPOT_PATH DL_LOAD_PATH DenseMatrix DenseVecOrMat
    DenseVector Docs ENDIAN_BOM Event ExponentialBackOff Expr Float16 Format GenericMemory GenericMemoryRef
    GlobalRef HTML IdSet Inf16 InitError Int128 LOAD_PATH LazyLibrary LazyLibraryPath LazyString Libc LinRange
    LineNumberNode LinearIndices Lockable MathConstants Memory MemoryRef MersenneTwister Meta Method Missing
    MissingException NaN16 OncePerProcess OncePerTask OncePerThread Order PartialQuickSort PermutedDimsArray
    Pipe PipeBuffer ProcessFailedException QuoteNode RTLD_DEEPBIND RTLD_FIRST RTLD_NODELETE RTLD_NOLOAD
    RandomDevice Rational RawFD ReadOnlyMemoryError Regex RegexMatch RowSlices Sampler SamplerSimple
    SamplerTrivial SamplerType SegmentationFault Semaphore Slices SpinLock Stateful StridedArray StridedMatrix
    StridedVecOrMat StridedVector SubstitutionString Sys TaskLocalRNG Text TextDisplay Timer UInt128 VERSION
    VecElement VersionNumber WeakKeyDict WeakRef Xoshiro __has_internal_change __precompile__ accumulate! acot
    acotd acoth acsc acscd acsch addenv adjoint all! any! arrayref arrayset arraysize ascii asec asecd asech
    asyncmap asyncmap! atexit atomic_add! atomic_and! atomic_cas! atomic_fence atomic_max! atomic_min!
    atomic_nand! atomic_or! atomic_sub! atomic_xchg! atomic_xor! atreplinit big bitrand bitreverse cat cd
    cglobal checkindex chmod chown circcopy! closewrite coalesce code_lowered code_typed conj! const_arrayref
    contractuser copyline copyuntil cosc cotd coth count! cp cscd csch ctime ctruncate cumprod!
    current_exceptions default_rng denominator detach digits! disable_sigint diskstat displayable dllist
    dlopen_e dlpath dlsym_e download dump eachmatch eachrsplit eachslice enable_logging errormonitor esc eval
    evalfile expanduser extrema! fd fdio fieldoffset filemode finalize finalizer find_library findmax!
    findmin! format fourthroot fullname functionloc gensym get_zero_subnormals getglobal gethostname getpid
    gperm hardlink hasmethod hex2bytes hex2bytes! homedir htol hton hvncat ignorestatus include_dependency
    insertdims invoke invpermute! isblockdev ischardev isconst isdefinedglobal isdirpath isdispatchtuple
    isexecutable isfifo isfull isimmutable isinteractive islink ismarked ismissing ismount ismutabletype
    isprimitivetype isreadable isreadonly issetgid issetuid issocket issticky isstructtype issubnormal
    istextmime isunordered iswritable kill kron kron! logging_enabled logrange lstat ltoh ltruncate
    macroexpand mapslices mark match maximum! memoryref methods minimum! missing mkpath modifyfield!
    modifyglobal! modifyproperty! mtime mv names nextprod ngcthreads nonmissingtype normpath notify
    nthreadpools ntoh numerator operm parentindices partialsortperm! pathof permutedims! pipeline pkgdir
    pkgversion pointer_from_objref popdisplay precision precompile process_exited process_running prod!
    promote_shape pushdisplay randcycle randcycle! randexp randexp! randn! randperm! randstring randsubseq
    randsubseq! rationalize readavailable readbytes! readeach readlink realpath redirect_stderr redirect_stdin
    redirect_stdio redirect_stdout redisplay reenable_sigint relpath rem2pi replacefield! replaceglobal!
    replaceproperty! reset retry reverseind rounding rtruncate run samefile secd sech selectdim
    set_zero_subnormals setcpuaffinity setenv setfieldonce! setglobal! setglobalonce! setprecision
    setpropertyonce! setrounding showable sinc sincosd sincospi skipchars skipmissing sortslices splitdir
    splitdrive splitpath stat stride strides success sum! summarysize swapfield! swapglobal! swapproperty!
    symlink systemerror tanpi task_local_storage threadpool threadpoolsize timedwait to_indices transcode
    transpose typeintersect unescape_string unmark unsafe_modify! unsafe_pointer_to_objref unsafe_read
    unsafe_replace! unsafe_swap! uperm waitall waitany walkdir which yieldto ∌ ∜ ⊼ ⊽
    """

profile_left_out() = """
    FileNameMap HeapSnapshot LineInfoDict LineInfoFlatDict PACKAGE_FIXEDCOLORS ProfileFormat SRC_DIR
    StackFrameTree _lookup_corrected _peek_report _stream_heap_snapshot callersf check_init clear_malloc_data
    default_init editor_link error_codes eval flat get_data_pointer get_task_ids get_thread_ids getdict!
    indent indent_s indent_z is_buffer_full liperm maxlen_data maxstats parse_flat peek_report print_flat
    print_group print_tree short_path slash start_timer stop_timer take_heap_snapshot take_page_profile tree
    tree! tree_format warning_empty
    """
