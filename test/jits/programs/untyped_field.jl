mutable struct Account
    balance
    rate::Float64
end

function accrue!(accounts::Vector{Account})
    for account in accounts
        account.balance += account.rate  # fault
    end
end

function main()
    accounts = [Account(100.0, i / 1e6) for i in 1:1000]
    for _ in 1:12_000
        accrue!(accounts)
    end
    println(round(accounts[end].balance))
end

main()
