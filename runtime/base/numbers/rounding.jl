# Rounding to integers, decimal places and significant digits.
export round, floor, ceil, trunc, unsafe_trunc, RoundingMode, RoundNearest, RoundNearestTiesAway,
       RoundNearestTiesUp, RoundToZero, RoundFromZero, RoundUp, RoundDown

struct RoundingMode{mode} end

const RoundNearest = RoundingMode{:Nearest}()
const RoundNearestTiesAway = RoundingMode{:NearestTiesAway}()
const RoundNearestTiesUp = RoundingMode{:NearestTiesUp}()
const RoundToZero = RoundingMode{:ToZero}()
const RoundFromZero = RoundingMode{:FromZero}()
const RoundUp = RoundingMode{:Up}()
const RoundDown = RoundingMode{:Down}()

whole(x::BitFloat, ::RoundingMode{:Nearest}) = Core.rint(x)
whole(x::BitFloat, ::RoundingMode{:ToZero}) = Core.trunc(x)
whole(x::BitFloat, ::RoundingMode{:Up}) = Core.ceil(x)
whole(x::BitFloat, ::RoundingMode{:Down}) = Core.floor(x)
whole(x::BitFloat, ::RoundingMode{:FromZero}) = copysign(Core.ceil(abs(x)), x)
whole(x::BitFloat, ::RoundingMode{:NearestTiesAway}) = copysign(whole(abs(x), RoundNearestTiesUp), x)
whole(x::BitFloat, ::RoundingMode{:NearestTiesUp}) = copysign(Core.floor(x) + (x - Core.floor(x) >= 0.5), x)
whole(x::Integer, ::RoundingMode) = x
whole(x::Real, mode::RoundingMode) = whole(Float64(x), mode)

function round_to_places(x::F, mode::RoundingMode, places::Integer, base::Integer) where {F<:BitFloat}
    scale = F(base)^abs(places)
    if places >= 0 && !isfinite(scale)
        root = F(base)^F(places / 2)
        result = whole(x * root * root, mode) / root / root
    else
        result = places >= 0 ? whole(x * scale, mode) / scale : whole(x / scale, mode) * scale
    end
    return isfinite(result) ? result : places >= 0 || !isfinite(x) ? x : copysign(zero(x), x)
end

function rounded(x::Real, mode::RoundingMode, digits, sigdigits, base::Integer)
    if sigdigits === nothing
        return digits === nothing ? whole(x, mode) : round_to_places(float(x), mode, digits, base)
    end
    digits === nothing || throw_argument("`round` cannot use both `digits` and `sigdigits` arguments.")
    y = float(x)
    (y == 0.0 || !isfinite(y)) && return y
    leading = 1 + floor(Int, base == 10 ? log10(abs(y)) : log(base, abs(y)))
    return round_to_places(y, mode, sigdigits - leading, base)
end

round(x::Real, mode::RoundingMode = RoundNearest; digits = nothing, sigdigits = nothing, base::Integer = 10) =
    rounded(x, mode, digits, sigdigits, base)
floor(x::Real; digits = nothing, sigdigits = nothing, base::Integer = 10) =
    rounded(x, RoundDown, digits, sigdigits, base)
ceil(x::Real; digits = nothing, sigdigits = nothing, base::Integer = 10) =
    rounded(x, RoundUp, digits, sigdigits, base)
trunc(x::Real; digits = nothing, sigdigits = nothing, base::Integer = 10) =
    rounded(x, RoundToZero, digits, sigdigits, base)

round(::Type{T}, x::Real, mode::RoundingMode = RoundNearest) where {T} = convert(T, whole(x, mode))
floor(::Type{T}, x::Real) where {T} = convert(T, whole(x, RoundDown))
ceil(::Type{T}, x::Real) where {T} = convert(T, whole(x, RoundUp))
trunc(::Type{T}, x::Real) where {T} = convert(T, whole(x, RoundToZero))
unsafe_trunc(::Type{T}, x::BitFloat) where {T<:BitInteger} =
    abs(x) < 9.2e18 ? Core.cast(Int, x) % T : typemin(T)

div(a::Real, b::Real, ::RoundingMode{:ToZero}) = div(a, b)
div(a::Real, b::Real, ::RoundingMode{:Down}) = fld(a, b)
div(a::Real, b::Real, ::RoundingMode{:Up}) = cld(a, b)
