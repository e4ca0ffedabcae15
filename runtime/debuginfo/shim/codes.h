/* The numbers of DWARF 2 to 5 that the reader needs, with GNU's for split and shared files. The standard
 * gives each name with DW_ before it. */
#ifndef LAPSE_DEBUGINFO_SHIM_CODES_H
#define LAPSE_DEBUGINFO_SHIM_CODES_H

enum { UT_COMPILE = 1, UT_TYPE, UT_PARTIAL, UT_SKELETON, UT_SPLIT_COMPILE, UT_SPLIT_TYPE };

enum { TAG_CLASS_TYPE = 0x02, TAG_ENUMERATION_TYPE = 0x04, TAG_FORMAL_PARAMETER, TAG_POINTER_TYPE = 0x0f };
enum { TAG_REFERENCE_TYPE = 0x10, TAG_STRUCTURE_TYPE = 0x13, TAG_SUBROUTINE_TYPE = 0x15, TAG_TYPEDEF };
enum { TAG_UNION_TYPE = 0x17, TAG_UNSPECIFIED_PARAMETERS, TAG_INLINED_SUBROUTINE = 0x1d, TAG_MODULE };
enum { TAG_BASE_TYPE = 0x24, TAG_CONST_TYPE = 0x26, TAG_SUBPROGRAM = 0x2e, TAG_VOLATILE_TYPE = 0x35 };
enum { TAG_RESTRICT_TYPE = 0x37, TAG_NAMESPACE = 0x39, TAG_RVALUE_REFERENCE_TYPE = 0x42 };
enum { TAG_GNU_FORMAL_PARAMETER_PACK = 0x4108 };

enum { FORM_ADDR = 0x01, FORM_BLOCK2 = 0x03, FORM_BLOCK4, FORM_DATA2, FORM_DATA4, FORM_DATA8, FORM_STRING };
enum { FORM_BLOCK = 0x09, FORM_BLOCK1, FORM_DATA1, FORM_FLAG, FORM_SDATA, FORM_STRP, FORM_UDATA };
enum { FORM_REF_ADDR = 0x10, FORM_REF1, FORM_REF2, FORM_REF4, FORM_REF8, FORM_REF_UDATA, FORM_INDIRECT };
enum { FORM_SEC_OFFSET = 0x17, FORM_EXPRLOC, FORM_FLAG_PRESENT, FORM_STRX, FORM_ADDRX, FORM_REF_SUP4 };
enum { FORM_STRP_SUP = 0x1d, FORM_DATA16, FORM_LINE_STRP, FORM_REF_SIG8, FORM_IMPLICIT_CONST, FORM_LOCLISTX };
enum { FORM_RNGLISTX = 0x23, FORM_REF_SUP8, FORM_STRX1, FORM_STRX2, FORM_STRX3, FORM_STRX4 };
enum { FORM_ADDRX1 = 0x29, FORM_ADDRX2, FORM_ADDRX3, FORM_ADDRX4 };
enum { FORM_GNU_ADDR_INDEX = 0x1f01, FORM_GNU_STR_INDEX, FORM_GNU_REF_ALT = 0x1f20, FORM_GNU_STRP_ALT };

/* The attributes whose values are kept: X(name, number, another number that means the same). */
#define KEPT_ATTRIBUTES(X)                                                                                   \
    X(SIBLING, 0x01, 0)                                                                                      \
    X(NAME, 0x03, 0)                                                                                         \
    X(STMT_LIST, 0x10, 0)                                                                                    \
    X(LOW_PC, 0x11, 0)                                                                                       \
    X(HIGH_PC, 0x12, 0)                                                                                      \
    X(LANGUAGE, 0x13, 0)                                                                                     \
    X(COMP_DIR, 0x1b, 0)                                                                                     \
    X(PRODUCER, 0x25, 0)                                                                                     \
    X(ORIGIN, 0x31, 0x47) /* abstract_origin, or specification */                                            \
    X(ARTIFICIAL, 0x34, 0)                                                                                   \
    X(DECL_COLUMN, 0x39, 0)                                                                                  \
    X(DECL_FILE, 0x3a, 0)                                                                                    \
    X(DECL_LINE, 0x3b, 0)                                                                                    \
    X(EXTERNAL, 0x3f, 0)                                                                                     \
    X(TYPE, 0x49, 0)                                                                                         \
    X(RANGES, 0x55, 0)                                                                                       \
    X(CALL_FILE, 0x58, 0)                                                                                    \
    X(CALL_LINE, 0x59, 0)                                                                                    \
    X(LINKAGE_NAME, 0x6e, 0x2007)                                                                            \
    X(STR_OFFSETS_BASE, 0x72, 0)                                                                             \
    X(ADDR_BASE, 0x73, 0x2133)                                                                               \
    X(RNGLISTS_BASE, 0x74, 0)                                                                                \
    X(DWO_NAME, 0x76, 0x2130)                                                                                \
    X(GNU_DWO_ID, 0x2131, 0)                                                                                 \
    X(GNU_RANGES_BASE, 0x2132, 0)

/* These are positions in an entry's values, and not the standard's numbers. */
#define AS_POSITION(name, number, other) AT_##name,
typedef enum { KEPT_ATTRIBUTES(AS_POSITION) AT_OTHER } dwarf_attribute;
#undef AS_POSITION

#endif
