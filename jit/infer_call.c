/* Resolving a call: splitting its argument types into cases, and choosing how each is made. */
#include "jit/infer.h"

#include "runtime/vm/module.h"

enum { CASE_LIMIT = 16 };

typedef LIST(Type *) Alternatives;

/* The concrete types under an abstract type of the program's. False if they cannot be listed. */
static bool add_descendants(Alternatives *alternatives, Instance *caller, Family *family)
{
    if (family->variable_count || alternatives->count > CASE_LIMIT)
        return false;
    if (family->form != FORM_ABSTRACT) {
        LIST_PUSH(alternatives, family->wrapper);
        return true;
    }
    if (caller)
        dependents_add(&family->dependents, caller);
    for (uint32_t i = 0; i < family->subfamilies.count; i++) {
        Family *child = weak_get(family->subfamilies.items[i]);
        if (child && !add_descendants(alternatives, caller, child))
            return false;
    }
    return true;
}

static Alternatives alternatives_of(Instance *caller, Type *type, bool *open_ended)
{
    Alternatives alternatives = {0};
    for (uint32_t i = 0; i < type_member_count(type); i++) {
        Type *member = type_member(type, i);
        Family *family = member->family;
        uint32_t before = alternatives.count;
        if (family && family->form == FORM_ABSTRACT && !family->module->library &&
            add_descendants(&alternatives, caller, family) && alternatives.count > before) {
            *open_ended = true;
        } else {
            alternatives.count = before;
            LIST_PUSH(&alternatives, member);
        }
    }
    return alternatives;
}

static Step single_case(const Fact *arguments, size_t count)
{
    Step step = {.cases = HEAP_NEW(Case), .case_count = 1};
    step.cases->types = HEAP_ARRAY(Type *, count);
    for (size_t i = 0; i < count; i++)
        step.cases->types[i] = arguments[i].type;
    return step;
}

/* Splits the first `splittable` arguments. Gives no cases if there is nothing to split, or too much. */
static Step split_cases(Instance *caller, const Fact *arguments, size_t count, size_t splittable)
{
    Step step = {0};
    Alternatives *choices = HEAP_ARRAY(Alternatives, count);
    size_t total = 1;
    for (size_t i = 0; i < splittable && total <= CASE_LIMIT; i++) {
        choices[i] = alternatives_of(caller, arguments[i].type, &step.open_ended);
        total *= choices[i].count;
    }
    if (total > CASE_LIMIT || (total == 1 && !step.open_ended))
        return (Step){0};
    step.case_count = (uint32_t)total;
    step.cases = HEAP_ARRAY(Case, total);
    for (size_t n = 0; n < total; n++) {
        Type **types = step.cases[n].types = HEAP_ARRAY(Type *, count);
        for (size_t i = 0, rest = n; i < count; i++) {
            types[i] = i < splittable ? choices[i].items[rest % choices[i].count] : arguments[i].type;
            rest /= i < splittable ? choices[i].count : 1;
        }
    }
    return step;
}

static Fact *facts_in_case(const Case *chosen, const Fact *arguments, size_t count)
{
    Fact *facts = HEAP_ARRAY(Fact, count);
    for (size_t i = 0; i < count; i++)
        facts[i] = chosen->types[i] == arguments[i].type ? arguments[i] : fact_of_type(chosen->types[i]);
    return facts;
}

static Step with_result(Step step)
{
    step.result = fact_of_type(type_bottom);
    for (uint32_t i = 0; i < step.case_count; i++)
        fact_widen(&step.result, step.cases[i].result);
    return step;
}

static bool gains_from_splitting(IntrinsicId id)
{
    return id == INTRINSIC_getfield || id == INTRINSIC_setfield || id == INTRINSIC_field_type ||
           id == INTRINSIC_field_defined || id == INTRINSIC_field_count || id == INTRINSIC_typeof;
}

Step infer_intrinsic_call(Instance *caller, IntrinsicId id, const Fact *arguments, size_t count)
{
    Step step = gains_from_splitting(id) ? split_cases(caller, arguments, count, 1) : (Step){0};
    if (!step.case_count)
        step = single_case(arguments, count);
    for (uint32_t i = 0; i < step.case_count; i++)
        infer_intrinsic(caller, id, facts_in_case(&step.cases[i], arguments, count), count, &step.cases[i]);
    return with_result(step);
}

/* False if it reads a static parameter that has no value. */
static bool infer_forwarded(Instance *caller, Case *outcome, const Fact *arguments, size_t count)
{
    const Instance *callee = outcome->callee;
    const Code *code = callee->code;
    const Instruction *instruction = code->forwarded;
    Operand fixed = (Operand)code->parameter_count - callee->method->variadic;
    Fact *operands = HEAP_ARRAY(Fact, instruction->count);
    for (uint32_t i = 0; i < instruction->count; i++) {
        Operand operand = instruction->operands[i];
        Value value = operand < 0 ? code_constant(code, operand)
                      : operand < (Operand)code->parameter_count
                          ? NULL
                          : callee->statics[operand - code->parameter_count];
        if (!value && operand >= (Operand)code->parameter_count)
            return false;
        operands[i] = value             ? fact_of_value(value)
                      : operand < fixed ? arguments[operand]
                                        : fact_of_tuple(arguments + fixed, count - (size_t)fixed);
    }
    infer_intrinsic(caller, instruction->intrinsic, operands, instruction->count, outcome);
    return true;
}

static bool all_leaves(Type *const *types, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!type_is_leaf(types[i]))
            return false;
    return true;
}

/* Code for abstract types is worth calling only if it would not go on to dispatch on them itself. */
static bool serves_abstract_types(const Instance *callee)
{
    return callee->compiled->dispatch_count <= (infer_should_inline(callee) ? 1 : 0);
}

static void resolve(Instance *caller, Case *outcome, const Fact *arguments, size_t count);

/* The call must still dispatch, but if it returns, then it was this method that ran. */
static Fact result_of_only_method(Instance *caller, Instance *undecided, const Fact *arguments)
{
    Case only = {.types = undecided->narrowed};
    if (instance_for_types(only.types, undecided->count)->choice != CHOICE_FOUND)
        return fact_of_type(type_any);
    resolve(caller, &only, facts_in_case(&only, arguments, undecided->count), undecided->count);
    if (caller)
        dependents_add(&undecided->dependents, caller);
    return fact_of_type(only.result.type);
}

static void resolve(Instance *caller, Case *outcome, const Fact *arguments, size_t count)
{
    outcome->action = ACTION_DISPATCH;
    outcome->result = fact_of_type(type_any);
    if (count > ARGUMENT_LIMIT)
        return;
    Instance *callee = outcome->callee = instance_for_types(outcome->types, count);
    if (callee->choice == CHOICE_UNDECIDED) {
        if (callee->narrowed)
            outcome->result = result_of_only_method(caller, callee, arguments);
        return;
    }
    if (!callee->method || (callee->code->forwarded && infer_forwarded(caller, outcome, arguments, count))) {
        if (!callee->method)
            outcome->result = fact_of_type(type_bottom);
        if (caller)
            dependents_add(&callee->dependents, caller);
        return;
    }
    const Compiled *analysis = infer_callee(caller, callee);
    if (!analysis)
        return;
    outcome->result = analysis->result;
    if (analysis->flow && (all_leaves(outcome->types, count) || serves_abstract_types(callee)))
        outcome->action = ACTION_INVOKE;
}

/* A Bool from each case may say which case it was. */
static bool is_as_good_as_split(const Case *whole)
{
    if (whole->action == ACTION_INVOKE)
        return !whole->callee->compiled->dispatch_count && whole->result.type != type_bool &&
               whole->result.type != type_any && !whole->callee->compiled->recursive;
    return whole->action == ACTION_CONSTANT ||
           (whole->action == ACTION_INTRINSIC &&
            !gains_from_splitting(whole->callee->code->forwarded->intrinsic));
}

Step infer_call(Instance *caller, const Fact *arguments, size_t count)
{
    Step whole = single_case(arguments, count);
    resolve(caller, whole.cases, arguments, count);
    if (all_leaves(whole.cases->types, count) || is_as_good_as_split(whole.cases))
        return with_result(whole);
    Step split = split_cases(caller, arguments, count, count);
    for (uint32_t i = 0; i < split.case_count; i++)
        resolve(caller, &split.cases[i], facts_in_case(&split.cases[i], arguments, count), count);
    return with_result(split.case_count ? split : whole);
}

Type *infer_result_type(Instance *caller, const Fact *arguments, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (arguments[i].type == type_bottom)
            return type_bottom;
    Fact result = infer_call(caller, arguments, count).result;
    return type_singleton_value(result.type) ? type_of(result.constant) : result.type;
}

static Implication implication_of_cases(const Step *step, const Fact *arguments, size_t count)
{
    Implication implied = {-1, type_bottom, type_bottom};
    for (size_t i = 0; i < count && !step->open_ended; i++) {
        if (step->cases[0].types[i] == arguments[i].type)
            continue;
        implied = (Implication){(int32_t)i, type_bottom, type_bottom};
        for (const Case *each = step->cases; each < step->cases + step->case_count; each++) {
            if (each->result.type != type_bottom && each->result.constant != value_false)
                implied.if_true = type_union_pair(implied.if_true, each->types[i]);
            if (each->result.type != type_bottom && each->result.constant != value_true)
                implied.if_false = type_union_pair(implied.if_false, each->types[i]);
        }
        if (implied.if_true != implied.if_false)
            break;
    }
    return implied;
}

Implication infer_implication(const Step *step, IntrinsicId id, const Fact *arguments, size_t count)
{
    if (id != INTRINSIC_isa && id != INTRINSIC_identical)
        return implication_of_cases(step, arguments, count);
    int32_t subject = (int32_t)count - 2, other = subject + 1;
    if (id == INTRINSIC_identical && arguments[subject].constant) {
        subject++;
        other--;
    }
    Type *whole = arguments[subject].type;
    Type *tested = id == INTRINSIC_isa ? fact_as_type(arguments[other]) : arguments[other].type;
    if (!tested)
        return (Implication){.subject = -1};
    bool decides = id == INTRINSIC_isa || fact_of_type(tested).constant;
    return (Implication){subject, tested, decides ? type_without(whole, tested) : whole};
}
