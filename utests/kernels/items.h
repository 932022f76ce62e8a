/* Linear ids for the kernels in counts/, which are launched in two dimensions. */
#define ITEM ((uint)(get_global_id(1) * get_global_size(0) + get_global_id(0)))
#define LOCAL_ITEM ((uint)(get_local_id(1) * LOCAL_X + get_local_id(0)))
#define GROUP_SIZE (LOCAL_X * LOCAL_Y)
