<?xml version='1.0' encoding='UTF-8'?>
<hotspot_log version='160 1' process='30266' time_ms='1798232585530'>
<vm_version>
<name>
OpenJDK 64-Bit Server VM
</name>
<release>
17.0.15+6-Debian-1deb12u1
</release>
<info>
OpenJDK 64-Bit Server VM (17.0.15+6-Debian-1deb12u1) for linux-amd64 JRE (17.0.15+6-Debian-1deb12u1), built on May  1 2025 09:21:09 by &quot;buildd&quot; with gcc 12.2.0
</info>
</vm_version>
<vm_arguments>
<args>
-XX:+UnlockDiagnosticVMOptions -XX:+LogCompilation -XX:LogFile=c3.xml -XX:CompileCommand=quiet -XX:CompileCommand=compileonly,W*::* </args>
<command>
W
</command>
<launcher>
SUN_STANDARD
</launcher>
<properties>
java.vm.specification.name=Java Virtual Machine Specification
java.vm.version=17.0.15+6-Debian-1deb12u1
java.vm.name=OpenJDK 64-Bit Server VM
jdk.debug=release
sun.boot.library.path=/usr/lib/jvm/java-17-openjdk-amd64/lib
java.library.path=/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:/usr/lib/x86_64-linux-gnu:/usr/lib/jni:/lib:/usr/lib
java.home=/usr/lib/jvm/java-17-openjdk-amd64
java.class.path=cls
jdk.boot.class.path.append=
java.vm.info=mixed mode, sharing
java.vm.specification.vendor=Oracle Corporation
java.vm.specification.version=17
java.vm.vendor=Debian
sun.java.command=W
sun.java.launcher=SUN_STANDARD
</properties>
</vm_arguments>
<tty>
<writer thread='30267'/>
<blob name='MethodHandlesAdapterBlob' size='4224'>
<sect index='1' size='4224' free='3842'/>
</blob>
<writer thread='30301'/>
<thread_logfile thread='30301' filename='/tmp/hs_c30301_pid30266.log'/>
<writer thread='30303'/>
<thread_logfile thread='30303' filename='/tmp/hs_c30303_pid30266.log'/>
<writer thread='30267'/>
<make_not_compilable thread='30267' osr='0' level='3' reason='excluded by CompileCommand' method='java.lang.Object &lt;init&gt; ()V' bytes='1' count='256' iicount='256' stamp='0.158'/>
<make_not_compilable thread='30267' osr='0' level='3' reason='excluded by CompileCommand' method='java.lang.String hashCode ()I' bytes='60' count='256' iicount='256' stamp='0.178'/>
<make_not_compilable thread='30267' osr='0' level='3' reason='excluded by CompileCommand' method='java.lang.String coder ()B' bytes='15' count='256' iicount='256' stamp='0.180'/>
<make_not_compilable thread='30267' osr='0' level='1' reason='excluded by CompileCommand' method='jdk.internal.misc.Unsafe getReferenceVolatile (Ljava/lang/Object;J)Ljava/lang/Object;' bytes='0' count='128' iicount='128' stamp='0.190'/>
<make_not_compilable thread='30267' osr='0' level='3' reason='excluded by CompileCommand' method='java.lang.String length ()I' bytes='11' count='256' iicount='256' stamp='0.190'/>
<make_not_compilable thread='30267' osr='0' level='3' reason='excluded by CompileCommand' method='java.lang.String isLatin1 ()Z' bytes='19' count='256' iicount='256' stamp='0.191'/>
<make_not_compilable thread='30267' osr='0' level='1' reason='excluded by CompileCommand' method='java.lang.System arraycopy (Ljava/lang/Object;ILjava/lang/Object;II)V' bytes='0' count='128' iicount='128' stamp='0.191'/>
<task_queued compile_id='1' method='W step (LW$S;I)I' bytes='17' count='256' iicount='256' level='3' stamp='0.191' comment='tiered' hot_count='256'/>
<task_queued compile_id='2' method='W$A a ()I' bytes='2' count='128' iicount='128' level='1' stamp='0.194' comment='tiered' hot_count='128'/>
<writer thread='30303'/>
<nmethod compile_id='1' compiler='c1' level='3' entry='0x00007f5cad4001c0' size='1184' address='0x00007f5cad400010' relocation_offset='352' insts_offset='432' stub_offset='944' scopes_data_offset='1024' scopes_pcs_offset='1056' dependencies_offset='1152' nul_chk_table_offset='1160' oops_offset='1008' metadata_offset='1016' method='W step (LW$S;I)I' bytes='17' count='761' iicount='761' stamp='0.194'/>
<nmethod compile_id='2' compiler='c1' level='1' entry='0x00007f5cb4ec71a0' size='664' address='0x00007f5cb4ec7010' relocation_offset='352' insts_offset='400' stub_offset='560' scopes_data_offset='616' scopes_pcs_offset='624' dependencies_offset='656' oops_offset='608' method='W$A a ()I' bytes='2' count='128' iicount='128' stamp='0.194'/>
<writer thread='30267'/>
<task_queued compile_id='3' method='W$B a ()I' bytes='2' count='128' iicount='128' level='1' stamp='0.194' comment='tiered' hot_count='128'/>
<task_queued compile_id='4' method='W step (LW$S;I)I' bytes='17' count='5632' iicount='5632' stamp='0.195' comment='tiered' hot_count='5632'/>
<writer thread='30303'/>
<nmethod compile_id='3' compiler='c1' level='1' entry='0x00007f5cb4ec74a0' size='664' address='0x00007f5cb4ec7310' relocation_offset='352' insts_offset='400' stub_offset='560' scopes_data_offset='616' scopes_pcs_offset='624' dependencies_offset='656' oops_offset='608' method='W$B a ()I' bytes='2' count='4998' iicount='4998' stamp='0.202'/>
<writer thread='30301'/>
<nmethod compile_id='4' compiler='c2' level='4' entry='0x00007f5cb4ec77a0' size='736' address='0x00007f5cb4ec7610' relocation_offset='352' insts_offset='400' stub_offset='560' scopes_data_offset='616' scopes_pcs_offset='648' dependencies_offset='712' nul_chk_table_offset='720' oops_offset='584' metadata_offset='592' method='W step (LW$S;I)I' bytes='17' count='59983' iicount='59983' stamp='0.203'/>
<make_not_entrant thread='30301' compile_id='1' compiler='c1' level='3' stamp='0.203'/>
<writer thread='30267'/>
<task_queued compile_id='5' compile_kind='osr' method='W main ([Ljava/lang/String;)V' bytes='109' count='1' backedge_count='60416' iicount='1' osr_bci='40' level='3' stamp='0.203' comment='tiered' hot_count='60416'/>
<writer thread='30303'/>
<nmethod compile_id='5' compile_kind='osr' compiler='c1' level='3' entry='0x00007f5cad4007a0' size='6056' address='0x00007f5cad400510' relocation_offset='352' insts_offset='656' stub_offset='4688' scopes_data_offset='4848' scopes_pcs_offset='5304' dependencies_offset='5960' nul_chk_table_offset='5968' oops_offset='4800' metadata_offset='4808' method='W main ([Ljava/lang/String;)V' bytes='109' count='1' backedge_count='60416' iicount='1' stamp='0.204'/>
<writer thread='30267'/>
<task_queued compile_id='6' method='W main ([Ljava/lang/String;)V' bytes='109' count='1' backedge_count='60416' iicount='1' level='3' stamp='0.204' comment='tiered' hot_count='1'/>
<writer thread='30303'/>
<nmethod compile_id='6' compiler='c1' level='3' entry='0x00007f5cad401fa0' size='5856' address='0x00007f5cad401d10' relocation_offset='352' insts_offset='656' stub_offset='4560' scopes_data_offset='4720' scopes_pcs_offset='5168' dependencies_offset='5776' nul_chk_table_offset='5784' oops_offset='4672' metadata_offset='4680' method='W main ([Ljava/lang/String;)V' bytes='109' count='1' backedge_count='60416' iicount='1' stamp='0.205'/>
<writer thread='30267'/>
<task_queued compile_id='7' compile_kind='osr' method='W main ([Ljava/lang/String;)V' bytes='109' count='1' backedge_count='101376' iicount='1' osr_bci='40' stamp='0.206' comment='tiered' hot_count='101376'/>
<writer thread='30301'/>
<nmethod compile_id='7' compile_kind='osr' compiler='c2' level='4' entry='0x00007f5cb4ec7ac0' size='1704' address='0x00007f5cb4ec7910' relocation_offset='352' insts_offset='432' stub_offset='1264' scopes_data_offset='1336' scopes_pcs_offset='1512' dependencies_offset='1656' nul_chk_table_offset='1664' oops_offset='1288' metadata_offset='1296' method='W main ([Ljava/lang/String;)V' bytes='109' count='1' backedge_count='979527' iicount='1' stamp='0.238'/>
<make_not_entrant thread='30301' compile_id='5' compile_kind='osr' compiler='c1' level='3' stamp='0.238'/>
<writer thread='30267'/>
<deoptimized thread='30267' reason='constraint' pc='0x00007f5cad40160f' compile_id='5' compile_kind='osr' compiler='c1' level='3'>
<jvms bci='65' method='W main ([Ljava/lang/String;)V' bytes='109' count='1' backedge_count='986112' iicount='1'/>
</deoptimized>
<uncommon_trap thread='30267' reason='unstable_if' action='reinterpret' debug_id='0' compile_id='7' compile_kind='osr' compiler='c2' level='4' stamp='0.244'>
<jvms bci='44' method='W main ([Ljava/lang/String;)V' bytes='109' count='1' backedge_count='987136' iicount='1'/>
</uncommon_trap>
<make_not_entrant thread='30267' compile_id='7' compile_kind='osr' compiler='c2' level='4' stamp='0.244'/>
<uncommon_trap thread='30267' reason='bimorphic_or_optimized_type_check' action='maybe_recompile' debug_id='0' compile_id='4' compiler='c2' level='4' stamp='0.245'>
<jvms bci='7' method='W step (LW$S;I)I' bytes='17' count='985679' iicount='985679'/>
</uncommon_trap>
<uncommon_trap thread='30267' reason='bimorphic_or_optimized_type_check' action='maybe_recompile' debug_id='0' compile_id='4' compiler='c2' level='4' count='1' state='bimorphic_or_optimized_type_check' stamp='0.254'>
<jvms bci='7' method='W step (LW$S;I)I' bytes='17' count='985679' iicount='985679' bimorphic_or_optimized_type_check_traps='1'/>
</uncommon_trap>
<uncommon_trap thread='30267' reason='bimorphic_or_optimized_type_check' action='maybe_recompile' debug_id='0' compile_id='4' compiler='c2' level='4' count='2' state='bimorphic_or_optimized_type_check' stamp='0.254'>
<jvms bci='7' method='W step (LW$S;I)I' bytes='17' count='985679' iicount='985679' bimorphic_or_optimized_type_check_traps='2'/>
</uncommon_trap>
<uncommon_trap thread='30267' reason='bimorphic_or_optimized_type_check' action='maybe_recompile' debug_id='0' compile_id='4' compiler='c2' level='4' count='3' state='bimorphic_or_optimized_type_check' stamp='0.254'>
<jvms bci='7' method='W step (LW$S;I)I' bytes='17' count='985679' iicount='985679' bimorphic_or_optimized_type_check_traps='3'/>
</uncommon_trap>
<make_not_entrant thread='30267' compile_id='4' compiler='c2' level='4' stamp='0.254'/>
<task_queued compile_id='8' method='W step (LW$S;I)I' bytes='17' count='985728' iicount='985728' decompiles='1' bimorphic_or_optimized_type_check_traps='4' stamp='0.254' comment='tiered' hot_count='985728'/>
<writer thread='30301'/>
<nmethod compile_id='8' compiler='c2' level='4' entry='0x00007f5cb4ec81a0' size='664' address='0x00007f5cb4ec8010' relocation_offset='352' insts_offset='400' stub_offset='528' scopes_data_offset='568' scopes_pcs_offset='584' dependencies_offset='632' handler_table_offset='640' oops_offset='552' metadata_offset='560' method='W step (LW$S;I)I' bytes='17' count='985728' iicount='985728' decompiles='1' bimorphic_or_optimized_type_check_traps='4' stamp='0.256'/>
<writer thread='30267'/>
<task_queued compile_id='9' method='W$C &lt;init&gt; ()V' bytes='5' count='256' iicount='256' level='3' stamp='0.262' comment='tiered' hot_count='256'/>
<writer thread='30303'/>
<nmethod compile_id='9' compiler='c1' level='3' entry='0x00007f5cad4035c0' size='904' address='0x00007f5cad403410' relocation_offset='352' insts_offset='432' stub_offset='720' scopes_data_offset='800' scopes_pcs_offset='832' dependencies_offset='896' oops_offset='768' metadata_offset='776' method='W$C &lt;init&gt; ()V' bytes='5' count='256' iicount='256' stamp='0.263'/>
<writer thread='30267'/>
<task_queued compile_id='10' method='W$C a ()I' bytes='2' count='128' iicount='128' level='1' stamp='0.263' comment='tiered' hot_count='128'/>
<writer thread='30303'/>
<nmethod compile_id='10' compiler='c1' level='1' entry='0x00007f5cb4ec84a0' size='664' address='0x00007f5cb4ec8310' relocation_offset='352' insts_offset='400' stub_offset='560' scopes_data_offset='616' scopes_pcs_offset='624' dependencies_offset='656' oops_offset='608' method='W$C a ()I' bytes='2' count='128' iicount='128' stamp='0.263'/>
<writer thread='30287'/>
<destroy_vm stamp='0.269'/>
<tty_done stamp='0.270'/>
</tty>
<compilation_log thread='30303'>
<start_compile_thread name='C1 CompilerThread0' thread='30303' process='30266' stamp='0.155'/>
<task compile_id='1' method='W step (LW$S;I)I' bytes='17' count='761' iicount='761' level='3' stamp='0.194'>
<phase name='setup' stamp='0.194'>
<phase_done stamp='0.194'/>
</phase>
<phase name='buildIR' stamp='0.194'>
<type id='1112' name='int'/>
<klass id='1250' name='W$S' flags='1544'/>
<klass id='1249' name='W' flags='1'/>
<method id='1251' holder='1249' name='step' return='1112' arguments='1250 1112' flags='8' bytes='17' iicount='761'/>
<parse method='1251'  stamp='0.194'>
<phase name='parse_hir' stamp='0.194'>
<bc code='185' bci='7'/>
<method id='1255' holder='1250' name='a' return='1112' flags='1025' bytes='0' iicount='1'/>
<call method='1255' instr='invokeinterface'/>
<inline_fail reason='no static binding'/>
<phase_done stamp='0.194'/>
</phase>
<parse_done stamp='0.194'/>
</parse>
<phase name='optimize_blocks' stamp='0.194'>
<phase_done stamp='0.194'/>
</phase>
<phase name='gvn' stamp='0.194'>
<phase_done stamp='0.194'/>
</phase>
<phase name='rangeCheckElimination' stamp='0.194'>
<phase_done stamp='0.194'/>
</phase>
<phase name='optimize_null_checks' stamp='0.194'>
<phase_done stamp='0.194'/>
</phase>
<phase_done stamp='0.194'/>
</phase>
<phase name='emit_lir' stamp='0.194'>
<phase name='lirGeneration' stamp='0.194'>
<phase_done stamp='0.194'/>
</phase>
<phase name='linearScan' stamp='0.194'>
<phase_done stamp='0.194'/>
</phase>
<phase_done stamp='0.194'/>
</phase>
<phase name='codeemit' stamp='0.194'>
<phase_done stamp='0.194'/>
</phase>
<phase name='codeinstall' stamp='0.194'>
<phase_done stamp='0.194'/>
</phase>
<code_cache total_blobs='281' nmethods='1' adapters='195' free_code_cache='250600576'/>
<task_done success='1' nmsize='576' count='761' stamp='0.194'/>
</task>
<task compile_id='2' method='W$A a ()I' bytes='2' count='128' iicount='128' level='1' stamp='0.194'>
<phase name='setup' stamp='0.194'>
<phase_done stamp='0.194'/>
</phase>
<phase name='buildIR' stamp='0.194'>
<type id='1112' name='int'/>
<klass id='1249' name='W$A' flags='8'/>
<method id='1250' holder='1249' name='a' return='1112' flags='1' bytes='2' iicount='128'/>
<parse method='1250'  stamp='0.194'>
<phase name='parse_hir' stamp='0.194'>
<phase_done stamp='0.194'/>
</phase>
<parse_done stamp='0.194'/>
</parse>
<phase name='optimize_blocks' stamp='0.194'>
<phase_done stamp='0.194'/>
</phase>
<phase name='gvn' stamp='0.194'>
<phase_done stamp='0.194'/>
</phase>
<phase name='rangeCheckElimination' stamp='0.194'>
<phase_done stamp='0.194'/>
</phase>
<phase name='optimize_null_checks' stamp='0.194'>
<phase_done stamp='0.194'/>
</phase>
<phase_done stamp='0.194'/>
</phase>
<phase name='emit_lir' stamp='0.194'>
<phase name='lirGeneration' stamp='0.194'>
<phase_done stamp='0.194'/>
</phase>
<phase name='linearScan' stamp='0.194'>
<phase_done stamp='0.194'/>
</phase>
<phase_done stamp='0.194'/>
</phase>
<phase name='codeemit' stamp='0.194'>
<phase_done stamp='0.194'/>
</phase>
<phase name='codeinstall' stamp='0.194'>
<phase_done stamp='0.194'/>
</phase>
<code_cache total_blobs='282' nmethods='2' adapters='195' free_code_cache='250599808'/>
<task_done success='1' nmsize='208' count='128' stamp='0.194'/>
</task>
<task compile_id='3' method='W$B a ()I' bytes='2' count='4998' iicount='4998' level='1' stamp='0.202'>
<phase name='setup' stamp='0.202'>
<phase_done stamp='0.202'/>
</phase>
<phase name='buildIR' stamp='0.202'>
<type id='1112' name='int'/>
<klass id='1249' name='W$B' flags='8'/>
<method id='1250' holder='1249' name='a' return='1112' flags='1' bytes='2' iicount='4998'/>
<parse method='1250'  stamp='0.202'>
<phase name='parse_hir' stamp='0.202'>
<phase_done stamp='0.202'/>
</phase>
<parse_done stamp='0.202'/>
</parse>
<phase name='optimize_blocks' stamp='0.202'>
<phase_done stamp='0.202'/>
</phase>
<phase name='gvn' stamp='0.202'>
<phase_done stamp='0.202'/>
</phase>
<phase name='rangeCheckElimination' stamp='0.202'>
<phase_done stamp='0.202'/>
</phase>
<phase name='optimize_null_checks' stamp='0.202'>
<phase_done stamp='0.202'/>
</phase>
<phase_done stamp='0.202'/>
</phase>
<phase name='emit_lir' stamp='0.202'>
<phase name='lirGeneration' stamp='0.202'>
<phase_done stamp='0.202'/>
</phase>
<phase name='linearScan' stamp='0.202'>
<phase_done stamp='0.202'/>
</phase>
<phase_done stamp='0.202'/>
</phase>
<phase name='codeemit' stamp='0.202'>
<phase_done stamp='0.202'/>
</phase>
<phase name='codeinstall' stamp='0.202'>
<phase_done stamp='0.202'/>
</phase>
<code_cache total_blobs='284' nmethods='3' adapters='195' free_code_cache='250590080'/>
<task_done success='1' nmsize='208' count='4998' stamp='0.202'/>
</task>
<task compile_id='5' compile_kind='osr' method='W main ([Ljava/lang/String;)V' bytes='109' count='1' backedge_count='60416' iicount='1' osr_bci='40' level='3' stamp='0.203'>
<phase name='setup' stamp='0.203'>
<phase_done stamp='0.203'/>
</phase>
<phase name='buildIR' stamp='0.203'>
<type id='1114' name='void'/>
<klass id='1250' name='[Ljava.lang.String;' flags='1041'/>
<klass id='1249' name='W' flags='1'/>
<method id='1251' holder='1249' name='main' return='1114' arguments='1250' flags='9' bytes='109' iicount='1'/>
<parse method='1251'  stamp='0.203'>
<phase name='parse_hir' stamp='0.203'>
<bc code='183' bci='10'/>
<klass id='1254' name='W$A' flags='8'/>
<method id='1255' holder='1254' name='&lt;init&gt;' return='1114' flags='0' bytes='5' iicount='2'/>
<call method='1255' instr='invokespecial'/>
<inline_success reason='inline'/>
<parse method='1255'>
<bc code='183' bci='1'/>
<klass id='1119' name='java.lang.Object' flags='1'/>
<method id='1257' holder='1119' name='&lt;init&gt;' return='1114' flags='1' bytes='1' iicount='551'/>
<call method='1257' instr='invokespecial'/>
<inline_success reason='inline'/>
<parse method='1257'>
<parse_done stamp='0.203'/>
</parse>
<parse_done stamp='0.203'/>
</parse>
<bc code='183' bci='20'/>
<call method='1255' instr='invokespecial'/>
<inline_success reason='inline'/>
<parse method='1255'>
<bc code='183' bci='1'/>
<call method='1257' instr='invokespecial'/>
<inline_success reason='inline'/>
<parse method='1257'>
<parse_done stamp='0.203'/>
</parse>
<parse_done stamp='0.203'/>
</parse>
<bc code='183' bci='30'/>
<klass id='1260' name='W$B' flags='8'/>
<method id='1261' holder='1260' name='&lt;init&gt;' return='1114' flags='0' bytes='5' iicount='1'/>
<call method='1261' instr='invokespecial'/>
<inline_success reason='inline'/>
<parse method='1261'>
<bc code='183' bci='1'/>
<call method='1257' instr='invokespecial'/>
<inline_success reason='inline'/>
<parse method='1257'>
<parse_done stamp='0.203'/>
</parse>
<parse_done stamp='0.203'/>
</parse>
<bc code='184' bci='56'/>
<type id='1112' name='int'/>
<klass id='1253' name='W$S' flags='1544'/>
<method id='1263' holder='1249' name='step' return='1112' arguments='1253 1112' flags='8' bytes='17' compile_id='4' compiler='c2' level='4' iicount='59983'/>
<call method='1263' instr='invokestatic'/>
<inline_success reason='inline'/>
<parse method='1263'>
<bc code='185' bci='7'/>
<method id='1265' holder='1253' name='a' return='1112' flags='1025' bytes='0' iicount='1'/>
<call method='1265' instr='invokeinterface'/>
<inline_fail reason='no static binding'/>
<parse_done stamp='0.203'/>
</parse>
<bc code='183' bci='84'/>
<klass id='1266' name='W$C' unloaded='1'/>
<method id='1267' holder='1266' name='&lt;init&gt;' return='1114' unloaded='1'/>
<call method='1267' instr='invokespecial'/>
<inline_fail reason='not inlineable'/>
<bc code='184' bci='89'/>
<call method='1263' instr='invokestatic'/>
<inline_success reason='inline'/>
<parse method='1263'>
<bc code='185' bci='7'/>
<call method='1265' instr='invokeinterface'/>
<inline_fail reason='no static binding'/>
<parse_done stamp='0.203'/>
</parse>
<bc code='182' bci='105'/>
<type id='1113' name='long'/>
<klass id='1268' name='java.io.PrintStream' unloaded='1'/>
<method id='1271' holder='1268' name='println' return='1114' arguments='1113' unloaded='1'/>
<call method='1271' instr='invokevirtual'/>
<inline_fail reason='not inlineable'/>
<phase_done stamp='0.203'/>
</phase>
<parse_done stamp='0.203'/>
</parse>
<phase name='optimize_blocks' stamp='0.203'>
<phase_done stamp='0.203'/>
</phase>
<phase name='gvn' stamp='0.203'>
<phase_done stamp='0.203'/>
</phase>
<phase name='optimize_null_checks' stamp='0.203'>
<phase_done stamp='0.203'/>
</phase>
<phase_done stamp='0.203'/>
</phase>
<phase name='emit_lir' stamp='0.203'>
<phase name='lirGeneration' stamp='0.203'>
<phase_done stamp='0.204'/>
</phase>
<phase name='linearScan' stamp='0.204'>
<phase_done stamp='0.204'/>
</phase>
<phase_done stamp='0.204'/>
</phase>
<phase name='codeemit' stamp='0.204'>
<phase_done stamp='0.204'/>
</phase>
<phase name='codeinstall' stamp='0.204'>
<phase_done stamp='0.204'/>
</phase>
<code_cache total_blobs='286' nmethods='5' adapters='195' free_code_cache='250583168'/>
<task_done success='1' nmsize='4144' count='1' backedge_count='60416' inlined_bytes='52' stamp='0.204'/>
</task>
<task compile_id='6' method='W main ([Ljava/lang/String;)V' bytes='109' count='1' backedge_count='60416' iicount='1' level='3' stamp='0.204'>
<phase name='setup' stamp='0.204'>
<phase_done stamp='0.204'/>
</phase>
<phase name='buildIR' stamp='0.204'>
<type id='1114' name='void'/>
<klass id='1250' name='[Ljava.lang.String;' flags='1041'/>
<klass id='1249' name='W' flags='1'/>
<method id='1251' holder='1249' name='main' return='1114' arguments='1250' flags='9' bytes='109' iicount='1'/>
<parse method='1251'  stamp='0.204'>
<phase name='parse_hir' stamp='0.204'>
<bc code='183' bci='10'/>
<klass id='1254' name='W$A' flags='8'/>
<method id='1255' holder='1254' name='&lt;init&gt;' return='1114' flags='0' bytes='5' iicount='2'/>
<call method='1255' instr='invokespecial'/>
<inline_success reason='inline'/>
<parse method='1255'>
<bc code='183' bci='1'/>
<klass id='1119' name='java.lang.Object' flags='1'/>
<method id='1257' holder='1119' name='&lt;init&gt;' return='1114' flags='1' bytes='1' iicount='551'/>
<call method='1257' instr='invokespecial'/>
<inline_success reason='inline'/>
<parse method='1257'>
<parse_done stamp='0.204'/>
</parse>
<parse_done stamp='0.204'/>
</parse>
<bc code='183' bci='20'/>
<call method='1255' instr='invokespecial'/>
<inline_success reason='inline'/>
<parse method='1255'>
<bc code='183' bci='1'/>
<call method='1257' instr='invokespecial'/>
<inline_success reason='inline'/>
<parse method='1257'>
<parse_done stamp='0.204'/>
</parse>
<parse_done stamp='0.204'/>
</parse>
<bc code='183' bci='30'/>
<klass id='1260' name='W$B' flags='8'/>
<method id='1261' holder='1260' name='&lt;init&gt;' return='1114' flags='0' bytes='5' iicount='1'/>
<call method='1261' instr='invokespecial'/>
<inline_success reason='inline'/>
<parse method='1261'>
<bc code='183' bci='1'/>
<call method='1257' instr='invokespecial'/>
<inline_success reason='inline'/>
<parse method='1257'>
<parse_done stamp='0.204'/>
</parse>
<parse_done stamp='0.204'/>
</parse>
<bc code='184' bci='56'/>
<type id='1112' name='int'/>
<klass id='1253' name='W$S' flags='1544'/>
<method id='1263' holder='1249' name='step' return='1112' arguments='1253 1112' flags='8' bytes='17' compile_id='4' compiler='c2' level='4' iicount='59983'/>
<call method='1263' instr='invokestatic'/>
<inline_success reason='inline'/>
<parse method='1263'>
<bc code='185' bci='7'/>
<method id='1265' holder='1253' name='a' return='1112' flags='1025' bytes='0' iicount='1'/>
<call method='1265' instr='invokeinterface'/>
<inline_fail reason='no static binding'/>
<parse_done stamp='0.204'/>
</parse>
<bc code='183' bci='84'/>
<klass id='1266' name='W$C' unloaded='1'/>
<method id='1267' holder='1266' name='&lt;init&gt;' return='1114' unloaded='1'/>
<call method='1267' instr='invokespecial'/>
<inline_fail reason='not inlineable'/>
<bc code='184' bci='89'/>
<call method='1263' instr='invokestatic'/>
<inline_success reason='inline'/>
<parse method='1263'>
<bc code='185' bci='7'/>
<call method='1265' instr='invokeinterface'/>
<inline_fail reason='no static binding'/>
<parse_done stamp='0.204'/>
</parse>
<bc code='182' bci='105'/>
<type id='1113' name='long'/>
<klass id='1268' name='java.io.PrintStream' unloaded='1'/>
<method id='1271' holder='1268' name='println' return='1114' arguments='1113' unloaded='1'/>
<call method='1271' instr='invokevirtual'/>
<inline_fail reason='not inlineable'/>
<phase_done stamp='0.204'/>
</phase>
<parse_done stamp='0.204'/>
</parse>
<phase name='optimize_blocks' stamp='0.204'>
<phase_done stamp='0.204'/>
</phase>
<phase name='gvn' stamp='0.204'>
<phase_done stamp='0.204'/>
</phase>
<phase name='rangeCheckElimination' stamp='0.204'>
<phase_done stamp='0.204'/>
</phase>
<phase name='optimize_null_checks' stamp='0.204'>
<phase_done stamp='0.204'/>
</phase>
<phase_done stamp='0.204'/>
</phase>
<phase name='emit_lir' stamp='0.204'>
<phase name='lirGeneration' stamp='0.204'>
<phase_done stamp='0.204'/>
</phase>
<phase name='linearScan' stamp='0.204'>
<phase_done stamp='0.204'/>
</phase>
<phase_done stamp='0.204'/>
</phase>
<phase name='codeemit' stamp='0.204'>
<phase_done stamp='0.204'/>
</phase>
<phase name='codeinstall' stamp='0.204'>
<phase_done stamp='0.205'/>
</phase>
<code_cache total_blobs='287' nmethods='6' adapters='195' free_code_cache='250577280'/>
<task_done success='1' nmsize='4016' count='1' backedge_count='60416' inlined_bytes='52' stamp='0.205'/>
</task>
<task compile_id='9' method='W$C &lt;init&gt; ()V' bytes='5' count='256' iicount='256' level='3' stamp='0.262'>
<phase name='setup' stamp='0.262'>
<phase_done stamp='0.262'/>
</phase>
<phase name='buildIR' stamp='0.262'>
<type id='1114' name='void'/>
<klass id='1249' name='W$C' flags='8'/>
<method id='1250' holder='1249' name='&lt;init&gt;' return='1114' flags='0' bytes='5' iicount='256'/>
<parse method='1250'  stamp='0.262'>
<phase name='parse_hir' stamp='0.262'>
<bc code='183' bci='1'/>
<klass id='1119' name='java.lang.Object' flags='1'/>
<method id='1252' holder='1119' name='&lt;init&gt;' return='1114' flags='1' bytes='1' iicount='834'/>
<call method='1252' instr='invokespecial'/>
<dependency type='leaf_type' ctxk='1249'/>
<inline_success reason='inline'/>
<parse method='1252'>
<bc code='177' bci='0'/>
<dependency type='leaf_type' ctxk='1249'/>
<parse_done stamp='0.262'/>
</parse>
<phase_done stamp='0.262'/>
</phase>
<parse_done stamp='0.262'/>
</parse>
<phase name='optimize_blocks' stamp='0.262'>
<phase_done stamp='0.262'/>
</phase>
<phase name='gvn' stamp='0.262'>
<phase_done stamp='0.262'/>
</phase>
<phase name='rangeCheckElimination' stamp='0.262'>
<phase_done stamp='0.262'/>
</phase>
<phase name='optimize_null_checks' stamp='0.262'>
<phase_done stamp='0.262'/>
</phase>
<phase_done stamp='0.262'/>
</phase>
<phase name='emit_lir' stamp='0.262'>
<phase name='lirGeneration' stamp='0.262'>
<phase_done stamp='0.262'/>
</phase>
<phase name='linearScan' stamp='0.262'>
<phase_done stamp='0.262'/>
</phase>
<phase_done stamp='0.262'/>
</phase>
<phase name='codeemit' stamp='0.262'>
<phase_done stamp='0.262'/>
</phase>
<phase name='codeinstall' stamp='0.262'>
<dependency type='leaf_type' ctxk='1249'/>
<phase_done stamp='0.263'/>
</phase>
<code_cache total_blobs='290' nmethods='9' adapters='195' free_code_cache='250573696'/>
<task_done success='1' nmsize='336' count='256' inlined_bytes='1' stamp='0.263'/>
</task>
<task compile_id='10' method='W$C a ()I' bytes='2' count='128' iicount='128' level='1' stamp='0.263'>
<phase name='setup' stamp='0.263'>
<phase_done stamp='0.263'/>
</phase>
<phase name='buildIR' stamp='0.263'>
<type id='1112' name='int'/>
<klass id='1249' name='W$C' flags='8'/>
<method id='1250' holder='1249' name='a' return='1112' flags='1' bytes='2' iicount='128'/>
<parse method='1250'  stamp='0.263'>
<phase name='parse_hir' stamp='0.263'>
<phase_done stamp='0.263'/>
</phase>
<parse_done stamp='0.263'/>
</parse>
<phase name='optimize_blocks' stamp='0.263'>
<phase_done stamp='0.263'/>
</phase>
<phase name='gvn' stamp='0.263'>
<phase_done stamp='0.263'/>
</phase>
<phase name='rangeCheckElimination' stamp='0.263'>
<phase_done stamp='0.263'/>
</phase>
<phase name='optimize_null_checks' stamp='0.263'>
<phase_done stamp='0.263'/>
</phase>
<phase_done stamp='0.263'/>
</phase>
<phase name='emit_lir' stamp='0.263'>
<phase name='lirGeneration' stamp='0.263'>
<phase_done stamp='0.263'/>
</phase>
<phase name='linearScan' stamp='0.263'>
<phase_done stamp='0.263'/>
</phase>
<phase_done stamp='0.263'/>
</phase>
<phase name='codeemit' stamp='0.263'>
<phase_done stamp='0.263'/>
</phase>
<phase name='codeinstall' stamp='0.263'>
<phase_done stamp='0.263'/>
</phase>
<code_cache total_blobs='291' nmethods='10' adapters='195' free_code_cache='250572928'/>
<task_done success='1' nmsize='208' count='128' stamp='0.263'/>
</task>
</compilation_log>
<compilation_log thread='30301'>
<start_compile_thread name='C2 CompilerThread0' thread='30301' process='30266' stamp='0.138'/>
<task compile_id='4' method='W step (LW$S;I)I' bytes='17' count='59983' iicount='59983' stamp='0.202'>
<type id='1112' name='int'/>
<klass id='1250' name='W$S' flags='1544'/>
<klass id='1249' name='W' flags='1'/>
<method id='1251' holder='1249' name='step' return='1112' arguments='1250 1112' flags='8' bytes='17' compile_id='1' compiler='c1' level='3' iicount='59983'/>
<parse method='1251' uses='59983.000000' stamp='0.202'>
<bc code='154' bci='3'/>
<branch target_bci='15' taken='44988' not_taken='14996' cnt='59984.000000' prob='                0.75'/>
<bc code='185' bci='7'/>
<klass id='1254' name='W$A' flags='8'/>
<klass id='1253' name='W$B' flags='8'/>
<method id='1255' holder='1250' name='a' return='1112' flags='1025' bytes='0' iicount='1'/>
<call method='1255' count='14868' prof_factor='1.000000' virtual='1' inline='1' receiver='1254' receiver_count='9912' receiver2='1253' receiver2_count='4956'/>
<method id='1256' holder='1254' name='a' return='1112' flags='1' bytes='2' compile_id='2' compiler='c1' level='1' iicount='128'/>
<call method='1256' count='14868' prof_factor='1.000000' inline='1'/>
<inline_success reason='inline (hot)'/>
<method id='1257' holder='1253' name='a' return='1112' flags='1' bytes='2' compile_id='3' compiler='c1' level='1' iicount='4998'/>
<call method='1257' count='14868' prof_factor='1.000000' inline='1'/>
<inline_success reason='inline (hot)'/>
<predicted_call bci='7' exact='1' klass='1254'/>
<uncommon_trap bci='7' reason='null_check' action='maybe_recompile' debug_id='0'/>
<predicted_call bci='7' exact='1' klass='1253'/>
<uncommon_trap bci='7' reason='bimorphic_or_optimized_type_check' action='maybe_recompile' debug_id='0'/>
<predicted_call bci='7' exact='0' klass='1253'/>
<parse method='1257' uses='14996.000000' stamp='0.202'>
<parse_done stamp='0.202'/>
</parse>
<predicted_call bci='7' exact='0' klass='1254'/>
<parse method='1256' uses='14996.000000' stamp='0.202'>
<parse_done stamp='0.202'/>
</parse>
<parse_done stamp='0.202'/>
</parse>
<regalloc attempts='2' success='1'/>
<code_cache total_blobs='286' nmethods='4' adapters='195' free_code_cache='250582528'/>
<task_done success='1' nmsize='184' count='59983' stamp='0.203'/>
</task>
<task compile_id='7' compile_kind='osr' method='W main ([Ljava/lang/String;)V' bytes='109' count='1' backedge_count='101376' iicount='1' osr_bci='40' stamp='0.206'>
<type id='1114' name='void'/>
<klass id='1250' name='[Ljava.lang.String;' flags='1041'/>
<klass id='1249' name='W' flags='1'/>
<method id='1251' holder='1249' name='main' return='1114' arguments='1250' flags='9' bytes='109' compile_id='6' compiler='c1' level='3' iicount='1'/>
<klass id='1260' name='java.lang.System' unloaded='1'/>
<uncommon_trap method='1251' bci='101' reason='unloaded' action='reinterpret' index='30' debug_id='0' klass='1260'/>
<klass id='1261' name='W$C' unloaded='1'/>
<uncommon_trap method='1251' bci='80' reason='unloaded' action='reinterpret' index='26' debug_id='0' klass='1261'/>
<parse method='1251' uses='1.000000' osr_bci='40' stamp='0.206'>
<uncommon_trap method='1251' bci='101' reason='unloaded' action='reinterpret' index='30' debug_id='0' klass='1260'/>
<uncommon_trap method='1251' bci='80' reason='unloaded' action='reinterpret' index='26' debug_id='0' klass='1261'/>
<uncommon_trap bci='40' reason='constraint' action='reinterpret' debug_id='0'/>
<uncommon_trap bci='40' reason='predicate' action='maybe_recompile' debug_id='0'/>
<uncommon_trap bci='40' reason='profile_predicate' action='maybe_recompile' debug_id='0'/>
<uncommon_trap bci='40' reason='loop_limit_check' action='maybe_recompile' debug_id='0'/>
<bc code='162' bci='44'/>
<branch target_bci='68' taken='0' not_taken='40960' cnt='40960.000000' prob='never'/>
<uncommon_trap bci='44' reason='unstable_if' action='reinterpret' debug_id='0' comment='taken never'/>
<bc code='50' bci='53'/>
<uncommon_trap bci='53' reason='null_check' action='maybe_recompile' debug_id='0'/>
<uncommon_trap bci='53' reason='range_check' action='make_not_entrant' debug_id='0' comment='range_check'/>
<bc code='184' bci='56'/>
<type id='1112' name='int'/>
<klass id='1253' name='W$S' flags='1544'/>
<method id='1262' holder='1249' name='step' return='1112' arguments='1253 1112' flags='8' bytes='17' compile_id='4' compiler='c2' level='4' iicount='100943'/>
<call method='1262' count='40960' prof_factor='1.000000' inline='1'/>
<inline_success reason='inline (hot)'/>
<parse method='1262' uses='40960.000000' stamp='0.206'>
<bc code='154' bci='3'/>
<branch target_bci='15' taken='75708' not_taken='25236' cnt='100944.000000' prob='                0.75'/>
<bc code='185' bci='7'/>
<klass id='1255' name='W$A' flags='8'/>
<klass id='1257' name='W$B' flags='8'/>
<method id='1264' holder='1253' name='a' return='1112' flags='1025' bytes='0' iicount='1'/>
<call method='1264' count='25108' prof_factor='0.405774' virtual='1' inline='1' receiver='1255' receiver_count='16738' receiver2='1257' receiver2_count='8370'/>
<method id='1266' holder='1255' name='a' return='1112' flags='1' bytes='2' compile_id='2' compiler='c1' level='1' iicount='128'/>
<call method='1266' count='25108' prof_factor='0.405774' inline='1'/>
<inline_success reason='inline (hot)'/>
<method id='1267' holder='1257' name='a' return='1112' flags='1' bytes='2' compile_id='3' compiler='c1' level='1' iicount='4998'/>
<call method='1267' count='25108' prof_factor='0.405774' inline='1'/>
<inline_success reason='inline (hot)'/>
<predicted_call bci='7' exact='1' klass='1255'/>
<uncommon_trap bci='7' reason='null_check' action='maybe_recompile' debug_id='0'/>
<predicted_call bci='7' exact='1' klass='1257'/>
<uncommon_trap bci='7' reason='bimorphic_or_optimized_type_check' action='maybe_recompile' debug_id='0'/>
<predicted_call bci='7' exact='0' klass='1257'/>
<parse method='1267' uses='10240.000000' stamp='0.206'>
<parse_done stamp='0.206'/>
</parse>
<predicted_call bci='7' exact='0' klass='1255'/>
<parse method='1266' uses='10240.000000' stamp='0.206'>
<parse_done stamp='0.206'/>
</parse>
<parse_done stamp='0.206'/>
</parse>
<parse_done stamp='0.206'/>
</parse>
<loop_tree>
<loop idx='348' inner_loop='1' >
</loop>
</loop_tree>
<loop_tree>
<loop idx='348' inner_loop='1' >
</loop>
</loop_tree>
<loop_tree>
<loop idx='487' >
<loop idx='488' >
</loop>
</loop>
</loop_tree>
<loop_tree>
<loop idx='614' inner_loop='1' >
</loop>
<loop idx='487' >
<loop idx='488' inner_loop='1' >
</loop>
</loop>
<loop idx='526' inner_loop='1' >
</loop>
</loop_tree>
<loop_tree>
<loop idx='614' inner_loop='1' >
</loop>
<loop idx='487' >
<loop idx='488' inner_loop='1' >
</loop>
</loop>
<loop idx='526' inner_loop='1' >
</loop>
</loop_tree>
<regalloc attempts='0' success='1'/>
<code_cache total_blobs='289' nmethods='7' adapters='195' free_code_cache='250568704'/>
<task_done success='1' nmsize='856' count='1' backedge_count='979527' inlined_bytes='17' stamp='0.238'/>
</task>
<task compile_id='8' method='W step (LW$S;I)I' bytes='17' count='985728' iicount='985728' decompiles='1' bimorphic_or_optimized_type_check_traps='4' stamp='0.255'>
<type id='1112' name='int'/>
<klass id='1250' name='W$S' flags='1544'/>
<klass id='1249' name='W' flags='1'/>
<method id='1251' holder='1249' name='step' return='1112' arguments='1250 1112' flags='8' bytes='17' iicount='985728'/>
<parse method='1251' uses='985728.000000' stamp='0.255'>
<observe trap='bimorphic_or_optimized_type_check' count='4' total='4'/>
<bc code='154' bci='3'/>
<branch target_bci='15' taken='739296' not_taken='246432' cnt='985728.000000' prob='                0.75'/>
<bc code='185' bci='7'/>
<klass id='1254' name='W$A' flags='8'/>
<klass id='1253' name='W$B' flags='8'/>
<method id='1255' holder='1250' name='a' return='1112' flags='1025' bytes='0' iicount='1'/>
<call method='1255' count='246308' prof_factor='1.000000' virtual='1' inline='1' receiver='1254' receiver_count='164194' receiver2='1253' receiver2_count='82098'/>
<inline_fail reason='virtual call'/>
<virtual_call bci='7'/>
<parse_done stamp='0.255'/>
</parse>
<regalloc attempts='1' success='1'/>
<code_cache total_blobs='290' nmethods='8' adapters='195' free_code_cache='250567936'/>
<task_done success='1' nmsize='152' count='985728' stamp='0.256'/>
</task>
</compilation_log>
<hotspot_log_done stamp='0.270'/>
</hotspot_log>
