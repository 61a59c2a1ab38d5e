# shellcheck shell=sh
# Sourced when the environment is deactivated: unsets what activation set and the user has kept.

for _mv2_name in OMPI_MCA_coll_mv2_enable OMPI_MCA_coll_ucc_priority OMPI_CC OMPI_CXX OMPI_FC \
    PMIX_MCA_pmdl_ompi_include_envars; do
    if eval "[ \"\${$_mv2_name-unset}\" = \"\${_MV2_SET_$_mv2_name-not ours}\" ]"; then
        unset "$_mv2_name"
    fi
    unset "_MV2_SET_$_mv2_name"
done

if [ -n "${_MV2_COMPONENT_FOLDER-}" ]; then
    _mv2_path=${OMPI_MCA_mca_base_component_path-}
    _mv2_path=${_mv2_path#"$_MV2_COMPONENT_FOLDER":}
    case $_mv2_path in
    '' | SYSTEM_DEFAULT:USER_DEFAULT) unset OMPI_MCA_mca_base_component_path ;;
    *) OMPI_MCA_mca_base_component_path=$_mv2_path ;;
    esac
fi
unset _mv2_name _mv2_path _MV2_COMPONENT_FOLDER
