# The names that Julia has and this library leaves out, so that an error can say which it is.

is_left_out(name::Symbol) = String(name) in split("""
    AbstractDisplay AbstractIrrational AbstractMatch AbstractPattern AbstractSlices AbstractVecOrMat Atomic
    AtomicMemory AtomicMemoryRef BigFloat BigInt BitSet Broadcast CanonicalIndexError CapturedException Cfloat
    Cmd ColumnSlices Complex ComplexF16 ComplexF32 ComplexF64 ConcurrencyViolationError
    Condition Core Cwstring DEPOT_PATH DenseMatrix DenseVecOrMat DenseVector Docs ENDIAN_BOM Enum Event
    ExponentialBackOff Expr Float16 Float32 GenericMemory GenericMemoryRef GlobalRef HTML IdSet Inf16 Inf32
    InitError Int128 LOAD_PATH LazyString Libc LinRange LineNumberNode LinearIndices Lockable MathConstants
    Memory MemoryRef Meta Method Missing MissingException NaN16 NaN32 NamedTuple OncePerProcess OncePerTask
    OncePerThread PartialQuickSort PermutedDimsArray Pipe PipeBuffer ProcessFailedException QuoteNode Rational
    RawFD ReadOnlyMemoryError Regex RegexMatch RowSlices SegmentationFault Semaphore Slices SpinLock Stateful
    StridedArray StridedMatrix StridedVecOrMat StridedVector SubstitutionString Sys Text TextDisplay Timer
    UInt128 VERSION VecElement VersionNumber WeakKeyDict WeakRef __precompile__ accumulate! acot acotd acoth
    acsc acscd acsch addenv adjoint all! angle any! arrayref arrayset arraysize ascii asec asecd asech
    asyncmap asyncmap! atexit atomic_add! atomic_cas! atomic_max! atomic_min! atomic_sub! atomic_xchg!
    atreplinit big bitreverse broadcast broadcast! cat cd cglobal checkindex chmod chown circcopy! cis cispi
    closewrite coalesce code_lowered code_typed complex conj conj! const_arrayref contractuser copyline
    copyuntil cosc cotd coth count! cp cscd csch ctime ctruncate cumprod! current_exceptions denominator
    detach digits! disable_sigint diskstat displayable download dump eachmatch eachrsplit eachslice
    errormonitor esc eval evalfile expanduser extrema! fd fdio fieldoffset filemode finalize finalizer
    findmax! findmin! fourthroot fullname functionloc gensym get_zero_subnormals getglobal gethostname getpid
    gperm hardlink hasmethod hex2bytes hex2bytes! homedir htol hton hvncat ignorestatus im imag
    include_dependency insertdims instances invoke invpermute! isblockdev ischardev isconst isdefinedglobal
    isdirpath isdispatchtuple isexecutable isfifo isfull isimmutable isinteractive islink ismarked ismissing
    ismount ismutabletype isprimitivetype isreadable isreadonly issetgid issetuid issocket issticky
    isstructtype issubnormal istextmime isunordered iswritable kill kron kron! logrange lstat ltoh ltruncate
    macroexpand mapslices mark match maximum! memoryref methods minimum! missing mkpath modifyfield!
    modifyglobal! modifyproperty! mtime mv names nextprod nonmissingtype normpath notify ntoh numerator operm
    parentindices parentmodule partialsortperm! pathof permutedims! pipeline pkgdir pkgversion
    pointer_from_objref popdisplay precision precompile process_exited process_running prod! promote_shape
    pushdisplay rationalize readavailable readbytes! readeach readlink realpath redirect_stderr redirect_stdin
    redirect_stdio redirect_stdout redisplay reenable_sigint reim relpath rem2pi replacefield! replaceglobal!
    replaceproperty! reset retry reverseind rounding rtruncate run samefile secd sech selectdim
    set_zero_subnormals setcpuaffinity setenv setfieldonce! setglobal! setglobalonce! setprecision
    setpropertyonce! setrounding showable sinc sincosd sincospi skipchars skipmissing sortslices splitdir
    splitdrive splitpath stat stride strides success sum! swapfield! swapglobal! swapproperty! symlink
    systemerror tanpi task_local_storage timedwait to_indices transcode transpose typeintersect
    unescape_string unmark unsafe_modify! unsafe_pointer_to_objref unsafe_read unsafe_replace! unsafe_swap!
    uperm waitall waitany walkdir which yieldto ∌ ∜ ⊼ ⊽ Checked Order summarysize
    """)
